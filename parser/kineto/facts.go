package kineto

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-json"

	"stepscope/parser/chrometrace"
	"stepscope/parser/internal/gfx"
	"stepscope/parser/profile"
)

var (
	// vLLM writes dp0_pp1_tp2_ep2_rank6 and SGLang TP-2-PP-1.
	placeInName    = regexp.MustCompile(`(?i)(?:^|[^a-z])(dp|pp|tp|ep|rank)[-_]?(\d{1,6})`)
	workloadInName = regexp.MustCompile(`(?i)(\d+)-(\d+)-(\d+)-(\d+)_dcu\.json`)
)

func readFileName(rank *profile.Rank, name string) {
	facts := &rank.Facts
	facts.Label, facts.Formats = name, []string{"torch.profiler"}
	if match := workloadInName.FindStringSubmatch(name); match != nil {
		rank.Vendor, facts.Workload = profile.DCU, map[string]int{}
		for i, key := range []string{"prompts", "input_tokens", "output_tokens", "tp"} {
			facts.Workload[key], _ = strconv.Atoi(match[i+1])
		}
	}
	places := map[string]int{}
	for _, match := range placeInName.FindAllStringSubmatch(name, -1) {
		places[strings.ToLower(match[1])], _ = strconv.Atoi(match[2])
	}
	id, numbered := places["rank"]
	if numbered {
		rank.ID = id
		delete(places, "rank")
	}
	// In a name of the user's own, "tp8" is a size and not a place.
	if len(places) > 0 && (numbered || strings.Contains(name, "-TP-")) {
		facts.Parallel = places
	}
}

type deviceProperties struct {
	ID       int    `json:"id"`
	Name     string `json:"name"`
	Memory   int64  `json:"totalGlobalMem"`
	Major    int    `json:"computeMajor"`
	Minor    int    `json:"computeMinor"`
	WarpSize int    `json:"warpSize"`
	Units    int    `json:"numSms"`
}

type distributedInfo struct {
	Rank      *int   `json:"rank"`
	WorldSize int    `json:"world_size"`
	NCCL      string `json:"nccl_version"`
	Groups    []struct {
		Name  string `json:"pg_name"`
		Ranks []int  `json:"ranks"`
	} `json:"pg_config"`
}

// readHeader ignores a member that it cannot decode: the events stand without it.
func readHeader(rank *profile.Rank, header chrometrace.Header, device int) {
	facts := &rank.Facts
	var (
		cards []deviceProperties
		card  deviceProperties
		job   distributedInfo
	)
	if json.Unmarshal(header["deviceProperties"], &cards) == nil && len(cards) > 0 {
		card = cards[max(0, slices.IndexFunc(cards, func(c deviceProperties) bool { return c.ID == device }))]
	}
	facts.Device, facts.Cores, facts.MemoryBytes = card.Name, card.Units, card.Memory
	rank.Vendor = vendorOf(rank, header, card)

	facts.Versions = map[string]string{}
	for name, member := range map[string]string{"hip": "hip_runtime_version", "cuda": "cuda_runtime_version"} {
		if version := header[member]; version != nil {
			facts.Versions[name] = strings.Trim(string(version), `"`)
		}
	}
	if json.Unmarshal(header["distributedInfo"], &job) != nil {
		return
	}
	if job.Rank != nil && *job.Rank >= 0 {
		rank.ID = *job.Rank
	}
	if job.NCCL != "" {
		facts.Versions["nccl"] = job.NCCL
	}
	facts.WorldSize, facts.Groups = job.WorldSize, map[string][]int{}
	for _, group := range job.Groups {
		if len(group.Ranks) > 1 {
			facts.Groups[group.Name] = group.Ranks
		}
	}
}

// vendorOf trusts the card first, then the names of kernels and calls, and last the file's name.
func vendorOf(rank *profile.Rank, header chrometrace.Header, card deviceProperties) profile.Vendor {
	names := rank.Strings.Data
	calls := func(prefix string) bool {
		return slices.ContainsFunc(rank.Symbols, func(s profile.Symbol) bool {
			return s.Kind == profile.KindRuntime && bytes.HasPrefix(rank.Strings.Bytes(s.Name), []byte(prefix))
		})
	}
	const hipWarpSize = 64
	runsHIP := header["roctracer_version"] != nil || card.WarpSize == hipWarpSize || calls("hip")
	switch {
	case gfx.IsHygonCard(card.Name), runsHIP && card.Major == 9 && (card.Minor == 2 || card.Minor == 3):
		return profile.DCU
	case strings.HasPrefix(card.Name, "AMD"):
		return profile.ROCm
	case !runsHIP && (card.Name != "" || calls("cu")):
		return profile.CUDA
	}
	if vendor, known := gfx.ByArchitecture(names); known {
		return vendor
	}
	if runsHIP && rank.Vendor == profile.UnknownVendor {
		return profile.ROCm
	}
	return rank.Vendor
}
