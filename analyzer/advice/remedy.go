package advice

import (
	"slices"
	"strings"

	"stepscope/analyzer/launch"
	"stepscope/parser/profile"
)

// The sets of hardware. A trace of a DCU may not say so, but its own variables are offered only where it does.
var (
	ascend  = []profile.Vendor{profile.Ascend}
	dcu     = []profile.Vendor{profile.DCU}
	hip     = []profile.Vendor{profile.DCU, profile.ROCm}
	cuda    = []profile.Vendor{profile.CUDA}
	anyGPU  = []profile.Vendor{profile.DCU, profile.ROCm, profile.CUDA}
	engines = map[launch.Engine]string{launch.VLLM: "vLLM", launch.SGLang: "SGLang", launch.FastDeploy: "FastDeploy"}
)

// The flags that hold JSON.
const (
	additionalConfig  = "--additional-config"
	compilationConfig = "--compilation-config"
	profilerConfig    = "--profiler-config"
	graphConfig       = "--graph-optimization-config"
)

type settings = []launch.Setting

// remedy is one way to follow a rule. Its wording is in the catalogs under "remedy.".
type remedy struct {
	note string
	// on, engine and when limit it. An engine implies a server.
	on     []profile.Vendor
	engine launch.Engine
	when   func(*capture) bool

	settings settings
	code     string
	versions launch.Range
	// standard holds the releases that behave so unless the command turns it off.
	standard *launch.Range
	// manual keeps it out of the revised command: it needs a decision or other files.
	manual bool
}

func since(version string) launch.Range { return launch.Range{From: version} }

func ascendOption(key, value string) settings {
	return settings{launch.SetOption(additionalConfig, key, value)}
}

func set(pairs ...string) (list settings) {
	for pair := range slices.Chunk(pairs, 2) {
		list = append(list, launch.Set(pair[0], pair[1]))
	}
	return list
}

func notServing(c *capture) bool { return !c.serving }

func (c *capture) offers(m *remedy) bool {
	return (len(m.on) == 0 || slices.Contains(m.on, c.Vendor)) && (m.engine == "" || c.serving && m.engine == c.engine) &&
		m.versions.Holds(c.version) && (m.when == nil || m.when(c))
}

func (c *capture) says(list settings) bool {
	return !slices.ContainsFunc(list, func(setting launch.Setting) bool { return !c.script.Has(setting) })
}

// inEffect reports whether the launch command already does what a remedy asks.
// That a variable is not in the script proves nothing: it may be set elsewhere.
func (c *capture) inEffect(m *remedy, list settings) bool {
	if c.script == nil || len(list) == 0 {
		return false
	}
	if m.standard != nil && (m.standard.From == "" || c.version != launch.Version{} && m.standard.Holds(c.version)) {
		list = slices.DeleteFunc(slices.Clone(list), func(setting launch.Setting) bool { return !setting.Absent })
		return c.says(list)
	}
	return c.says(list) && slices.ContainsFunc(list, func(setting launch.Setting) bool { return !setting.Absent || setting.IsFlag() })
}

// prescribe fills in the remedies. It reports false if the command has the change already, and nothing is left to paste.
func (c *capture) prescribe(into *Recommendation, r *rule, found *finding) bool {
	done, open, applied := map[string]bool{}, false, false
	for i := range r.remedies {
		if m := &r.remedies[i]; c.offers(m) && c.inEffect(m, found.fill(m.settings)) {
			// A remedy that is only worth a try settles nothing, unless it is the very change whose signature the rule looks for.
			done[m.note], applied = true, applied || !m.manual || r.applied != nil
		}
	}
	into.Remedies = []Remedy{}
	for i := range r.remedies {
		m := &r.remedies[i]
		// Remedies with one note are spellings of one setting in different releases.
		if !c.offers(m) || done[m.note] {
			continue
		}
		list := found.fill(m.settings)
		open = open || len(list) > 0 || m.code != ""
		if into.Settings == nil && !m.manual {
			into.Settings = list
		}
		if c.version != (launch.Version{}) {
			done[m.note] = true
		}
		into.Remedies = append(into.Remedies, Remedy{
			Note: profile.Say("remedy."+m.note, found.words...), Paste: launch.Paste(list) + m.code, Versions: c.releases(m.engine, m.versions),
		})
	}
	return open || r.urgent || !applied
}

func (f *finding) fill(list settings) settings {
	list = slices.Clone(list)
	for i := range list {
		for name, value := range f.values {
			list[i].Value = strings.ReplaceAll(list[i].Value, name, value)
		}
	}
	return list
}

func (c *capture) releases(engine launch.Engine, versions launch.Range) string {
	product := engines[engine]
	if engine == launch.VLLM && c.Vendor == profile.Ascend {
		product = "vLLM-Ascend"
	}
	return strings.TrimSpace(product + " " + versions.String())
}
