// Command stepscope analyses Ascend and DCU profiler captures, in a terminal or
// in the browser.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/adrg/xdg"
	"github.com/alecthomas/kong"

	"stepscope/analyzer/dataset"
	"stepscope/web/locale"
)

// version is set by the build.
var version = "dev"

// The exit codes. An interrupted command ends as shells expect.
const (
	exitResult      = 0
	exitUnusable    = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// exitError ends a command with a code of its own. Its cause may be nil.
type exitError struct {
	code  int
	cause error
}

func (e exitError) Error() string { return fmt.Sprint("exit ", e.code, ": ", e.cause) }

type commandLine struct {
	Lang    string           `enum:"en,zh" default:"${lang}" help:"Language of reports and messages: en or zh. Follows the locale."`
	Version kong.VersionFlag `help:"Print the version."`

	Serve   serveCommand   `cmd:"" help:"Serve the pages and the API, and keep datasets."`
	Analyze analyzeCommand `cmd:"" aliases:"analyse" help:"Find the bottleneck of a capture and what to change. Stores nothing."`
	Export  exportCommand  `cmd:"" help:"Write slices, kernels, steps and idle gaps as Parquet tables."`
	Compare compareCommand `cmd:"" help:"Tell whether a change worked, from captures or sweeps before and after it."`
	Sweep   sweepCommand   `cmd:"" help:"Sum up benchmark results: saturation, the best load within limits, coverage."`
}

// console is where a command runs. Each command's Run takes it and a context.
type console struct {
	stdout, stderr io.Writer
	locale         *locale.Locale
}

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second interrupt does not wait for the cleaning up.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, arguments []string, stdout, stderr io.Writer) int {
	var line commandLine
	answered := false
	parser := kong.Must(&line,
		kong.Name("stepscope"),
		kong.Description("Where a step's time goes on Ascend NPUs and Hygon DCUs, why, and what to change."),
		kong.Writers(stdout, stderr),
		kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{
			"version": "stepscope " + version,
			"lang":    locale.For(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_MESSAGES"), os.Getenv("LANG"))).Code,
			"data":    filepath.Join(xdg.DataHome, "stepscope"),
		},
	)
	command, err := parser.Parse(arguments)
	if answered {
		return exitResult // --help or --version
	}
	if err != nil {
		fmt.Fprintf(stderr, "stepscope: %v\nRun \"stepscope --help\" for the commands and their flags.\n", err)
		return exitUsage
	}
	c := &console{stdout: stdout, stderr: stderr, locale: locale.For(line.Lang)}
	return c.finish(command.Run(c))
}

// finish tells what went wrong and picks the exit code.
func (c *console) finish(err error) int {
	code := exitUnusable
	switch exit, hasCode := errors.AsType[exitError](err); {
	case hasCode:
		code, err = exit.code, exit.cause
	case errors.Is(err, context.Canceled):
		code = exitInterrupted
	case err == nil:
		code = exitResult
	}
	c.complain(err)
	return code
}

func (c *console) complain(err error) {
	if err == nil {
		return
	}
	for _, reason := range dataset.Reasons(err) {
		fmt.Fprintln(c.stderr, "stepscope:", printable(c.locale.Say(reason)))
	}
}
