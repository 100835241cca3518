package profile

// Span points at evidence: a stretch of one rank's timeline.
type Span struct {
	// Rank is the rank's ID. Analyses of a single rank may leave it to the caller.
	Rank  int  `json:"rank"`
	Start Time `json:"start_us"`
	End   Time `json:"end_us"`
}

// Length is how long the stretch lasts.
func (s Span) Length() Time { return s.End - s.Start }
