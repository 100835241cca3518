package main

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"

	"stepscope/analyzer/dataset"
)

type exportCommand struct {
	Paths   []string `arg:"" name:"path" help:"Folders, archives or files, read as one dataset."`
	Output  string   `short:"o" required:"" placeholder:"DIR" help:"The folder of the tables. Ranks already in it stay."`
	Args    bool     `help:"Also write every event's arguments, as JSON text."`
	Replace bool     `help:"Replace ranks that came from another capture."`
	analysisFlags
}

func (e *exportCommand) Run(ctx context.Context, c *console) error {
	request, err := e.request()
	if err != nil {
		return err
	}
	stop := c.showProgress(request.Meter.Progress)
	exported, err := dataset.Export(ctx, e.Paths, dataset.ExportRequest{Request: request, Folder: e.Output, Args: e.Args, Replace: e.Replace})
	if stop(); err != nil {
		return err
	}
	for _, warning := range exported.Warnings {
		fmt.Fprintln(c.stderr, "stepscope:", printable(c.locale.Warning(warning)))
	}
	// The headings are the names to use in a query, so they are not translated.
	table := tabwriter.NewWriter(c.stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "rank\t%s\t\n", strings.Join(exported.Tables, "\t"))
	for _, rank := range exported.Ranks {
		fmt.Fprintf(table, "%d\t", rank.Rank)
		for _, rows := range rank.Rows {
			fmt.Fprintf(table, "%d\t", rows)
		}
		fmt.Fprintf(table, "  %s\n", printable(rank.Label))
	}
	return table.Flush()
}
