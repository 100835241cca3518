package chrometrace

import (
	"context"
	"errors"
	"io"

	"stepscope/parser/profile"
)

// Read adds the events of one trace to b, with a warning for each kind of repair.
// name is the file's name, for messages. Several traces may go into one builder.
func Read(ctx context.Context, name string, input io.Reader, dialect Dialect, b *profile.Builder) (*Trace, error) {
	return nil, errors.ErrUnsupported
}
