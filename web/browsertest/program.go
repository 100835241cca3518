package browsertest

import (
	"fmt"
	"log"
	"os"
	"slices"
)

// Program stands in for a test in a program that drives the browser. A failure
// cleans up and ends the program; otherwise defer Close.
type Program struct{ cleanups []func() }

// Helper does nothing.
func (*Program) Helper() {}

// Cleanup adds to what Close does.
func (p *Program) Cleanup(cleanup func()) { p.cleanups = append(p.cleanups, cleanup) }

// Fatalf ends the program.
func (p *Program) Fatalf(format string, args ...any) {
	p.Close()
	log.Fatalf(format, args...)
}

// Skip ends the program, which has nothing else to do.
func (p *Program) Skip(args ...any) { p.Fatalf("%s", fmt.Sprint(args...)) }

// Check ends the program on an error.
func (p *Program) Check(err error) {
	if err != nil {
		p.Fatalf("%v", err)
	}
}

// TempDir makes a folder that Close removes.
func (p *Program) TempDir() string {
	folder, err := os.MkdirTemp("", "stepscope-")
	p.Check(err)
	p.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

// Close runs the cleanups, the last first, and ends Chromium.
func (p *Program) Close() {
	for len(p.cleanups) > 0 {
		last := len(p.cleanups) - 1
		cleanup := p.cleanups[last]
		p.cleanups = slices.Delete(p.cleanups, last, last+1)
		cleanup()
	}
	Close()
}
