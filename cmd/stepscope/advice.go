package main

import (
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"stepscope/analyzer/advice"
	"stepscope/analyzer/launch"
	"stepscope/parser/profile"
)

// adviceFlags tell the rules what a capture cannot.
type adviceFlags struct {
	Launch        string `placeholder:"FILE" help:"The server's launch command or script. It is read as text and never run."`
	LaunchVersion string `placeholder:"VERSION" help:"The engine's version, such as 0.13.0. On Ascend, that of vLLM-Ascend."`
	Thresholds    string `placeholder:"FILE" help:"A TOML file that overrides the rules' thresholds."`
}

func (f adviceFlags) fill(options *advice.Options) error {
	script, err := readSmallFile(f.Launch)
	if err != nil {
		return err
	}
	if err := options.SetLaunch(script, f.LaunchVersion); err != nil {
		return err
	}
	thresholds, err := readSmallFile(f.Thresholds)
	if err != nil || thresholds == "" {
		return err
	}
	options.Thresholds, err = advice.ParseThresholds(thresholds)
	return err
}

// readSmallFile reads just enough past the limit of a script for it to be refused.
func readSmallFile(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := os.Open(path) //nolint:gosec // the user names the file
	var text []byte
	if err == nil {
		defer file.Close()
		text, err = io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 2*launch.MaxBytes))
	}
	if err != nil {
		return "", profile.Say("launch.unreadable", "path", path, "error", err)
	}
	return string(text), nil
}
