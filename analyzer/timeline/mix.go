package timeline

import "stepscope/parser/profile"

// A stream's dense columns show all their classes. The longest slice alone would
// paint a whole step as communication for one slow all-reduce a layer.

// NotWork is the part of a Mix for waits and markers.
const NotWork = profile.ClassCount

// Mix splits the durations of some slices by profile.Class.
type Mix [NotWork + 1]profile.Time

// slicesPerMix trades a quarter of a byte a slice against the cost of a column.
const slicesPerMix = 512

func (m *Mix) add(symbol *profile.Symbol, dur profile.Time) {
	if symbol.Kind.IsWork() {
		m[symbol.Class] += dur
	} else {
		m[NotWork] += dur
	}
}

func (t *track) scanMix(mix *Mix, from, to int) {
	for position := from; position < to; position++ {
		id := t.at(position)
		mix.add(&t.symbols[t.slices.Symbol[id]], t.slices.Dur[id])
	}
}

// summariseMixes makes mixes[i] the Mix of all slices through the ith run.
func (t *track) summariseMixes() {
	var through Mix
	for i := range t.mixes {
		t.scanMix(&through, i*slicesPerMix, (i+1)*slicesPerMix)
		t.mixes[i] = through
	}
}

func (t *track) mix(from, to int) *Mix {
	mix := &Mix{}
	low, high := from/slicesPerMix+1, to/slicesPerMix
	if low >= high {
		t.scanMix(mix, from, to)
		return mix
	}
	for class := range mix {
		mix[class] = t.mixes[high-1][class] - t.mixes[low-1][class]
	}
	t.scanMix(mix, from, low*slicesPerMix)
	t.scanMix(mix, high*slicesPerMix, to)
	return mix
}
