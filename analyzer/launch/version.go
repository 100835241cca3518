package launch

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"stepscope/parser/profile"
)

// Version orders releases: major, minor, patch and release candidate. The zero value is unknown.
type Version [4]int

const final = math.MaxInt

var (
	release        = regexp.MustCompile(`^(?:[a-z_ -]*[ =:-]+)?v?(\d{1,4})\.(\d{1,4})(?:\.(\d{1,4}))?(?:[-.]?rc(\d{0,4}))?(?:[-+.][\w.+-]*)?$`)
	releaseInImage = regexp.MustCompile(`(?:vllm[-_]ascend|vllm-openai|vllm|sglang|fastdeploy[\w-]*)(?::|==)v?(\d+\.\d+\.\d+(?:rc\d+)?)`)
)

// ParseVersion reads a version as pip, a tag or a person writes it. "main" is after every release, and "" is unknown.
func ParseVersion(text string) (Version, error) {
	switch text = strings.ToLower(strings.TrimSpace(text)); text {
	case "":
		return Version{}, nil
	case "main", "master", "nightly":
		return Version{final}, nil
	}
	match := release.FindStringSubmatch(text)
	if match == nil {
		return Version{}, profile.Say("launch.version")
	}
	var v Version
	for i, digits := range match[1:] {
		v[i], _ = strconv.Atoi(digits) // a missing part is zero
	}
	if !strings.Contains(text, "rc") || match[4] == "" {
		v[3] = final
	}
	return v, nil
}

// StatedVersion is the version in an image tag or a pip command of the script, if there is one.
func (s *Script) StatedVersion() string {
	matches := releaseInImage.FindAllStringSubmatch(s.Text, -1)
	for _, match := range matches {
		if strings.Contains(match[0], "ascend") {
			return match[1]
		}
	}
	if len(matches) == 0 {
		return ""
	}
	return matches[0][1]
}

// Range is the releases that read a setting. An empty end is open.
type Range struct{ From, Until string }

// Holds reports whether a version is in the range. An unknown one is taken to be.
// Until stands for its whole minor series, since settings go between series.
func (r Range) Holds(v Version) bool { return !r.After(v) && !r.Before(v) }

// After reports whether the range begins after a known version.
func (r Range) After(v Version) bool {
	from, _ := ParseVersion(r.From)
	if from[3] == final {
		from[3] = 0
	}
	return v != Version{} && slices.Compare(v[:], from[:]) < 0
}

// Before reports whether the range ended before a known version.
func (r Range) Before(v Version) bool {
	until, _ := ParseVersion(r.Until)
	return r.Until != "" && slices.Compare(v[:2], until[:2]) > 0
}

func (r Range) String() string {
	switch {
	case r.Until == "" && r.From == "":
		return ""
	case r.Until == "":
		return "≥ " + r.From
	case r.From == "":
		return "≤ " + r.Until
	}
	return r.From + " – " + r.Until
}
