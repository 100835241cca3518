package ascend

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"stepscope/parser/profile"
)

// settings is what a capture's files say about how it was taken.
type settings struct {
	profile.Facts
	rank     profile.Optional[int]
	metadata metadata
	// groupIDs maps the names of process groups to their short ids.
	groupIDs map[string]string
}

func (s *settings) nameGroup(name, id string) {
	if id != "" {
		put(&s.groupIDs, name, id)
	}
}

func put[V any](into *map[string]V, key string, value V) {
	if *into == nil {
		*into = map[string]V{}
	}
	(*into)[key] = value
}

func (s *settings) setRank(candidates ...count) {
	for _, rank := range candidates {
		if rank.Known {
			s.rank = profile.Optional[int](rank)
		}
	}
}

func (r *reading) readInfo(in *input) error {
	var info struct {
		Config struct {
			Common struct {
				Stack   bool `json:"with_stack"`
				Modules bool `json:"with_modules"`
			} `json:"common_config"`
			Experimental struct {
				Level string `json:"_profiler_level"`
			} `json:"experimental_config"`
		} `json:"config"`
		Rank      count  `json:"rank_id"`
		Torch     string `json:"torch_npu_version"`
		CANN      string `json:"cann_version"`
		MindSpore string `json:"ms_version"`

		DemoRank   count  `json:"Rank ID"`
		DemoWorld  count  `json:"World Size"`
		DemoDevice string `json:"Device Type"`
		DemoLevel  string `json:"Profiler Level"`
		DemoTorch  string `json:"torch_npu version"`
		DemoCANN   string `json:"CANN version"`
		DemoVLLM   string `json:"vllm version"`
		DemoPlugin string `json:"vllm-ascend version"`
	}
	if err := readJSON(in, &info); err != nil {
		return err
	}
	s := &r.settings
	s.setRank(countOf(in.tag), info.DemoRank, info.Rank)
	s.Stacks = info.Config.Common.Stack || info.Config.Common.Modules
	s.Level, s.Device, s.WorldSize = cmp.Or(info.Config.Experimental.Level, info.DemoLevel), info.DemoDevice, info.DemoWorld.Value
	for name, version := range map[string]string{
		"torch_npu": cmp.Or(info.Torch, info.DemoTorch), "cann": cmp.Or(info.CANN, info.DemoCANN),
		"mindspore": info.MindSpore, "vllm": info.DemoVLLM, "vllm-ascend": info.DemoPlugin,
	} {
		if version != "" && version != "not known" {
			put(&s.Versions, name, version)
		}
	}
	return nil
}

// metadata is profiler_metadata.json, or the same keys in a database's META_DATA.
type metadata struct {
	Environment map[string]any `json:"ENV_VARIABLES"`
	Distributed struct {
		Rank  count `json:"rank"`
		World count `json:"world_size"`
	} `json:"distributed_args"`
	Groups map[string]struct {
		Purpose string  `json:"group_name"`
		Index   count   `json:"group_rank"`
		Members []count `json:"global_ranks"`
	} `json:"parallel_group_info"`
}

func (r *reading) readMetadata(in *input) error { return readJSON(in, &r.settings.metadata) }

// readChip reads the info.json.<device> that msprof leaves beside its raw data.
func (r *reading) readChip(in *input) error {
	var info struct {
		Rank    count `json:"rank_id"`
		Devices []struct {
			Cores     count `json:"ai_core_num"`
			Megahertz count `json:"aic_frequency"`
		} `json:"DeviceInfo"`
	}
	if err := readJSON(in, &info); err != nil {
		return err
	}
	r.settings.setRank(info.Rank)
	if len(info.Devices) > 0 {
		r.settings.Cores, r.settings.ClockMHz = info.Devices[0].Cores.Value, info.Devices[0].Megahertz.Value
	}
	return nil
}

// describe fills the rank's number and facts.
func (r *reading) describe(rank *profile.Rank) {
	rank.Facts = r.settings.Facts
	facts := &rank.Facts
	facts.Label, facts.Device = r.run.label, cmp.Or(facts.Device, r.exported.Device)
	for _, inputs := range r.run.inputs {
		if len(inputs) > 0 {
			facts.Formats = append(facts.Formats, inputs[0].format())
		}
	}
	facts.Stacks = facts.Stacks || len(lanesOf(rank, profile.LaneFrames)) > 0
	megahertz, cores := r.kernels.clock.chip()
	facts.Cores, facts.ClockMHz = cmp.Or(facts.Cores, cores), cmp.Or(facts.ClockMHz, megahertz, highestClock(rank))

	rank.ID = r.run.rank
	for _, s := range []*settings{&r.exported, &r.settings} {
		rank.ID = s.rank.Or(profile.Optional[int](s.metadata.Distributed.Rank).Or(rank.ID))
		s.metadata.addTo(facts, r.exported.groupIDs)
	}
}

func highestClock(rank *profile.Rank) int {
	for _, counter := range rank.Counters {
		if counter.Role == profile.CounterFrequency {
			return int(wholeNumber(slices.Max(rank.Samples.Value[counter.First:counter.End])))
		}
	}
	return 0
}

var dimensions = map[string]string{"tp": "tp", "pp": "pp", "dp": "dp", "ep": "ep", "exp": "ep"}

func (m *metadata) addTo(facts *profile.Facts, groupIDs map[string]string) {
	for name, value := range m.Environment {
		if value != nil && value != "" {
			put(&facts.Environment, name, fmt.Sprint(value))
		}
	}
	facts.WorldSize = max(facts.WorldSize, m.Distributed.World.Value)
	for _, name := range slices.Sorted(maps.Keys(m.Groups)) {
		group := m.Groups[name]
		var members []int
		for _, member := range group.Members {
			members, facts.WorldSize = append(members, member.Value), max(facts.WorldSize, member.Value+1)
		}
		if members != nil {
			put(&facts.Groups, cmp.Or(groupIDs[name], groupID(name)), members)
		}
		if dimension := dimensions[group.Purpose]; dimension != "" && group.Index.Known {
			put(&facts.Parallel, dimension, group.Index.Value)
		}
	}
}

// groupID is the short id that the exporter derives from a process group's name:
// two polynomial hashes side by side.
func groupID(name string) string {
	var high, low uint32
	for _, c := range []byte(name) {
		high, low = 29*high+uint32(c), 131*low+uint32(c)
	}
	return shortGroup(strconv.FormatUint(uint64(high)<<32|uint64(low), 10))
}
