package main

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"stepscope/analyzer/dataset"
	"stepscope/parser/profile"
	"stepscope/web/report"
)

// outputFlags are those of every command that writes a report.
type outputFlags struct {
	Format *string `enum:"text,json,md,html,csv" placeholder:"FORMAT" help:"text, json, md, html or csv. Follows the extension of --output, or else is text."`
	Output string  `short:"o" placeholder:"FILE" help:"Write the report to this file instead of standard output."`
}

func (f outputFlags) format() report.Format {
	if f.Format != nil {
		return report.Format(*f.Format)
	}
	named := report.Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(f.Output), ".")))
	if _, known := report.ContentTypes[named]; known {
		return named
	}
	return report.Text
}

// write sends a report where the flags say.
func (c *console) write(r *report.Report, flags outputFlags, inputs ...string) error {
	if flags.Output == "" || flags.Output == "-" {
		return r.Write(c.stdout, flags.format())
	}
	if dataset.HoldsResults(flags.Output) {
		return exitError{exitUsage, profile.Say("cli.output_is_input", "file", flags.Output)}
	}
	return save(flags.Output, func(file io.Writer) error { return r.Write(file, flags.format()) }, inputs)
}

// save writes a file, unless that would replace one of the inputs.
func save(path string, write func(io.Writer) error, inputs []string) error {
	if existing, err := os.Stat(path); err == nil {
		for _, input := range inputs {
			if given, err := os.Stat(input); err == nil && os.SameFile(given, existing) {
				return exitError{exitUsage, profile.Say("cli.output_is_input", "file", path)}
			}
		}
	}
	file, err := os.Create(path)
	if err == nil {
		err = cmp.Or(write(file), file.Close())
	}
	if err != nil {
		return profile.Say("cli.cannot_write", "error", err)
	}
	return nil
}

// printable keeps names from users' files from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
