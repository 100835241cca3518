package dataset

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"path/filepath"

	"stepscope/parser/profile"
)

// refuse joins the first few reasons why nothing was usable.
func refuse(reasons []profile.Message) error {
	const shown = 5
	var errs []error
	for _, reason := range reasons[:min(shown, len(reasons))] {
		errs = append(errs, reason)
	}
	if len(reasons) > shown {
		errs = append(errs, profile.Say("unusable.more", "count", len(reasons)-shown))
	}
	return errors.Join(errs...)
}

// Reasons lists the messages that an error of this package consists of, the
// main one first.
func Reasons(err error) []profile.Message {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		var all []profile.Message
		for _, one := range joined.Unwrap() {
			all = append(all, Reasons(one)...)
		}
		return all
	}
	if message, ok := errors.AsType[profile.Message](err); ok {
		return []profile.Message{message}
	}
	if errors.Is(err, context.Canceled) {
		return []profile.Message{profile.Say("cancelled")}
	}
	return []profile.Message{profile.Say("failed", "error", err)}
}

// contain turns a panic into an error, so that one input cannot end the server.
func contain(err *error) {
	if cause := recover(); cause != nil {
		failure := profile.Recovered(cause)
		slog.Error("internal error", "cause", failure.Cause, "stack", string(failure.Stack))
		*err = profile.Say("failed.internal", "error", failure.Cause)
	}
}

func writeFailed(err error) error {
	if _, worded := errors.AsType[profile.Message](err); worded || err == nil {
		return err
	}
	return profile.Say("store.write", "error", withoutPath(err))
}

func damaged(path string, err error) error {
	if err == nil {
		return nil
	}
	return profile.Say("damaged_dataset", "file", filepath.Base(path), "error", withoutPath(err))
}

// withoutPath keeps the server's own paths out of messages.
func withoutPath(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}
