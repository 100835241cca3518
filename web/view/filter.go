package view

import (
	"encoding"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"stepscope/parser/profile"
)

// FilterParameters are the URL parameters that all pages of a dataset share.
var FilterParameters = []string{"rank", "phase", "steps", "class", "kernel", "from", "to"}

// Filter is the part of a dataset that a URL asks for. Zero fields ask for everything.
type Filter struct {
	// Ranks holds rank ids: rank=0,3.
	Ranks []int
	Phase profile.Optional[profile.Phase]
	// Steps is a run of step indexes: steps=4 or steps=4-9.
	Steps profile.Optional[StepRange]
	// Classes is class=matmul,attention.
	Classes []profile.Class
	// Kernel is a kernel's or host operator's whole name.
	Kernel string
	// From and To count nanoseconds from the result's Origin.
	From, To profile.Optional[profile.Time]
}

// StepRange holds both of its ends.
type StepRange struct{ First, Last int }

// ParseFilter reads the shared parameters, and names the first that makes no sense.
func ParseFilter(query url.Values) (Filter, error) {
	var refusal error
	texts := func(name, separator string, most int, parse func(string) error) {
		text := query.Get(name)
		if text == "" {
			return
		}
		for _, part := range strings.SplitN(text, separator, most) {
			if parse(part) != nil && refusal == nil {
				refusal = profile.Say("request.bad_parameter", "name", name, "value", text)
			}
		}
	}
	named := func(into encoding.TextUnmarshaler, known *bool) func(string) error {
		return func(text string) error {
			*known = true
			return into.UnmarshalText([]byte(text))
		}
	}
	instant := func(into *profile.Optional[profile.Time]) func(string) error {
		return func(text string) error {
			at, ok := profile.ParseTime(text, profile.Nanosecond)
			if *into = profile.Some(at); !ok {
				return strconv.ErrSyntax
			}
			return nil
		}
	}

	f := Filter{Kernel: query.Get("kernel")}
	texts("rank", ",", -1, func(text string) error {
		rank, err := strconv.Atoi(text)
		if !slices.Contains(f.Ranks, rank) {
			f.Ranks = append(f.Ranks, rank)
		}
		return err
	})
	texts("phase", "", 1, named(&f.Phase.Value, &f.Phase.Known))
	texts("steps", "-", 2, func(text string) error {
		step, err := strconv.Atoi(text)
		run := f.Steps.Or(StepRange{step, step})
		f.Steps = profile.Some(StepRange{min(run.First, step), max(run.Last, step)})
		return err
	})
	texts("class", ",", -1, func(text string) error {
		f.Classes = append(f.Classes, 0)
		return f.Classes[len(f.Classes)-1].UnmarshalText([]byte(text))
	})
	texts("from", "", 1, instant(&f.From))
	texts("to", "", 1, instant(&f.To))
	return f, refusal
}

// KeepsStep reports whether a step passes the phase and steps parameters.
func (f Filter) KeepsStep(index int, phase profile.Phase) bool {
	run := f.Steps.Or(StepRange{index, index})
	return f.Phase.Or(phase) == phase && run.First <= index && index <= run.Last
}
