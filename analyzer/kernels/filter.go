package kernels

import (
	"slices"

	"stepscope/analyzer/steps"
	"stepscope/parser/profile"
)

// Filter narrows an attribution. The zero Filter keeps everything.
type Filter struct {
	// Steps chooses among the rank's steps. Nil keeps all time, also that before the first.
	Steps func(*steps.Step) bool
	// Classes chooses device work and, on the host, the calls that launched it.
	Classes []profile.Class
	// Name is a Stat's. A kernel's chooses as Classes does, and a host call's
	// chooses those calls and the work that they launched.
	Name string
	// From and To keep the calls that begin in that range, on the capture's clock.
	From, To profile.Optional[profile.Time]
}

func (f *Filter) byTime() bool { return f.Steps != nil || f.From.Known || f.To.Known }

// scope is a Filter applied to one rank.
type scope struct {
	*Filter
	rank  *profile.Rank
	found []steps.Step
	// named is the type with the filter's Name, or zero if the rank has none.
	named       profile.StringID
	namesCaller bool
}

func (f *Filter) on(rank *profile.Rank, found []steps.Step) *scope {
	s := &scope{Filter: f, rank: rank, found: found}
	for i := 0; i < len(rank.Symbols) && f.Name != ""; i++ {
		symbol := &rank.Symbols[i]
		if string(rank.Strings.Bytes(symbol.Type)) != f.Name {
			continue
		}
		// Triton gives an operator and its kernel one name, and a graph replays the kernel alone.
		if s.named, s.namesCaller = symbol.Type, !symbol.Kind.IsWork(); !s.namesCaller {
			break
		}
	}
	return s
}

func (s *scope) isNamed(symbol *profile.Symbol) bool { return s.named != 0 && symbol.Type == s.named }

func (s *scope) keepsWork(symbol *profile.Symbol) bool {
	return (len(s.Classes) == 0 || slices.Contains(s.Classes, symbol.Class)) && (s.Name == "" || s.namesCaller || s.isNamed(symbol))
}

func (s *scope) selectSide(side Side) *selection {
	if side == Host && (len(s.Classes) > 0 || s.Name != "" && !s.namesCaller) {
		return selectRuns(s.rank, Host, launchersOf(s.selectSide(Device)))
	}
	var chosen *selection
	if s.byTime() && len(wholeLanes(s.rank, side)) > 0 {
		chosen = selectRuns(s.rank, side, s.runsInTime(side))
	} else {
		chosen = selectAll(s.rank, side)
	}
	switch {
	case side == Device && s.namesCaller:
		chosen = selectRuns(s.rank, Device, runsWhere(chosen.runs, s.hasNamedCaller))
		fallthrough
	case side == Device:
		chosen.keep(s.keepsWork)
	case s.namesCaller:
		chosen.keep(s.isNamed)
	}
	return chosen
}

func (s *scope) hasNamedCaller(id profile.SliceID) bool {
	for caller := range s.rank.Callers(id) {
		if s.isNamed(s.rank.SymbolOf(caller)) {
			return true
		}
	}
	return false
}

func (s *scope) runsInTime(side Side) []run {
	runs := wholeLanes(s.rank, side)
	if s.Steps != nil {
		chosen := make([]bool, len(s.found))
		for i := range s.found {
			chosen[i] = s.Steps(&s.found[i])
		}
		runs = runsIn(s.rank, side, s.found, chosen)
	}
	for i, r := range runs {
		starts := s.rank.Slices.Start[r.first:r.end]
		first, _ := slices.BinarySearch(starts, s.From.Or(-profile.MaxTime))
		end, _ := slices.BinarySearch(starts, s.To.Or(profile.MaxTime))
		runs[i] = run{r.first + profile.SliceID(first), r.first + profile.SliceID(max(first, end))}
	}
	return runs
}

// launchersOf returns every host call in the chains that launched some work.
func launchersOf(work *selection) []run {
	launchers := work.rank.Slices.NewSet()
	work.each(func(id profile.SliceID) {
		for caller := range work.rank.Callers(id) {
			if launchers.Has(caller) {
				break
			}
			launchers.Add(caller)
		}
	})
	return runsWhere(wholeLanes(work.rank, Host), launchers.Has)
}
