package source

import (
	"context"

	"stepscope/parser/profile"
)

// Capture is the files of one profiled process, as a family of formats sees them.
type Capture struct {
	// Label names it for the user: its folder or file.
	Label string
	// Files are the ones that Read will read, for progress and memory budgets.
	Files []*File
	// Read returns one rank, or several if the files merge processes. They are
	// built but not yet labelled or sealed. args is nil for analysis alone.
	Read func(ctx context.Context, args profile.ArgsStore) ([]*profile.Rank, error)
}

// Found is what one family of formats makes of a tree.
type Found struct {
	Captures []Capture
	// Notes tell of what was recognised but cannot be read, with the next step.
	// They are warnings if any capture loads, and the refusal otherwise.
	Notes []profile.Message
}
