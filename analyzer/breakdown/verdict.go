package breakdown

import "stepscope/parser/profile"

// Bottleneck names what limits a step.
type Bottleneck string

// The bottlenecks.
const (
	HostBound          Bottleneck = "host"
	CommunicationBound Bottleneck = "communication"
	ComputeBound       Bottleneck = "compute"
	CopyBound          Bottleneck = "copy"
	Unknown            Bottleneck = "unknown"
)

// wasteThreshold is the score from which a kind of waste is the bottleneck.
const wasteThreshold = 20

// Scores are shares of the wall, less any time without load. They add up to 100.
type Scores struct {
	Host          float64 `json:"host"`
	Communication float64 `json:"communication"`
	Compute       float64 `json:"compute"`
	Copy          float64 `json:"copy"`
}

// Verdict answers "what is it bound by?" for a rank, a phase or a dataset.
type Verdict struct {
	Bottleneck Bottleneck               `json:"bottleneck"`
	Scores     profile.Optional[Scores] `json:"scores,omitzero"`
	// AtStake is the time behind the bottleneck's score.
	AtStake profile.Time `json:"at_stake_us,omitzero"`
	// Reason says why the bottleneck is unknown.
	Reason profile.Message `json:"reason,omitzero"`
	// Doubts lower the confidence in a known bottleneck.
	Doubts []profile.Message `json:"doubts,omitempty"`
}

// NoVerdict is the verdict of a capture that cannot support one.
func NoVerdict(reason profile.Message) Verdict { return Verdict{Bottleneck: Unknown, Reason: reason} }

// Judge scores a stretch of time and names its bottleneck.
func Judge(times Times, causes CauseTimes) Verdict {
	loaded := times.Wall - causes[CauseNoLoad]
	if loaded <= 0 {
		return NoVerdict(profile.Say("verdict.no_work"))
	}
	host, communication := causes.Host(), times.Communication+causes[CausePeerWait]
	compute := times.Compute + causes[CauseQueue]
	verdict := Verdict{Bottleneck: HostBound, AtStake: host, Scores: profile.Some(Scores{
		Host: host.Percent(loaded), Communication: communication.Percent(loaded),
		Compute: compute.Percent(loaded), Copy: times.Copy.Percent(loaded),
	})}
	if communication > verdict.AtStake {
		verdict.Bottleneck, verdict.AtStake = CommunicationBound, communication
	}
	if times.Copy > verdict.AtStake {
		verdict.Bottleneck, verdict.AtStake = CopyBound, times.Copy
	}
	if verdict.AtStake.Percent(loaded) < wasteThreshold {
		verdict.Bottleneck, verdict.AtStake = ComputeBound, compute
	}
	return verdict
}
