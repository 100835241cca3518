package chrometrace

import (
	"context"
	"fmt"
	"hash/maphash"
	"runtime"
	"sync"

	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// The input is cut into runs at guessed event boundaries, and every run is
// parsed at once as if its guess were right. Runs are then accepted in order. A
// guess is proven when the run before it ended exactly between two events.
// Otherwise the run's batch is thrown away and its bytes are parsed again,
// joined to what the run before left unfinished.

// runBytes keeps a run and its rows within a core's cache.
const runBytes = 256 << 10

// ReadFile adds the events of one trace to b, with a warning for each kind of
// repair. Several traces may go into one builder.
func ReadFile(ctx context.Context, file *source.File, dialect Dialect, b *profile.Builder) (*Trace, error) {
	input, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	return readInRuns(ctx, file.Path, newCutter(input, runBytes), dialect, b)
}

// job is one run on its way through a worker.
type job struct {
	run
	batch *batch
	err   error
	done  sync.WaitGroup
}

// pipeline hands runs to workers, and their batches back in order.
type pipeline struct {
	cutter cutter
	// Jobs circle from idle to ordered, which bounds the memory in flight.
	idle, ordered chan *job

	turn  sync.Mutex
	ended bool
}

func readInRuns(ctx context.Context, name string, cutter cutter, dialect Dialect, b *profile.Builder) (*Trace, error) {
	seed := maphash.MakeSeed()
	sites := &siteTable{seed: seed, builder: b, byHash: map[uint64]siteRef{}}
	newParser := func() *parser {
		cache := siteCache{table: sites, known: map[uint64]siteRef{}}
		return &parser{dialect: &dialect, sites: cache, args: profile.ArgsWriter{Store: b.Args.Store}, seed: seed}
	}

	workerCount := runtime.GOMAXPROCS(0)
	jobs := 2*workerCount + 4
	line := &pipeline{cutter: cutter, idle: make(chan *job, jobs), ordered: make(chan *job, jobs)}
	for range jobs {
		line.idle <- &job{}
	}
	var workers sync.WaitGroup
	for range workerCount {
		workers.Go(func() { line.work(newParser()) })
	}

	whole := &collector{name: name, parser: newParser(), trace: Trace{Header: Header{}}, names: map[subject]string{}}
	err := line.collect(ctx, whole)
	workers.Wait()
	if err != nil {
		return nil, err
	}
	stream, isStream := cutter.(*streamCutter)
	whole.finish(sites, isStream && stream.cutOff)
	return &whole.trace, nil
}

func (p *pipeline) collect(ctx context.Context, whole *collector) error {
	defer close(p.idle)
	for {
		j := <-p.ordered
		j.done.Wait()
		if j.err != nil {
			return j.err
		}
		if err := whole.accept(&j.run, j.batch); err != nil || j.last {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		p.idle <- j
	}
}

func (p *pipeline) work(parser *parser) {
	defer parser.args.Flush()
	for j := range p.idle {
		if !p.take(j) {
			return
		}
		p.parse(j, parser)
	}
}

// take gives j the next run, and reports whether there was one.
func (p *pipeline) take(j *job) bool {
	p.turn.Lock()
	defer p.turn.Unlock()
	if p.ended {
		return false
	}
	j.err = p.cutter.next(&j.run)
	p.ended = j.err != nil || j.last
	j.done.Add(1)
	p.ordered <- j
	return true
}

func (p *pipeline) parse(j *job, parser *parser) {
	defer j.done.Done()
	// A panic here would end the whole server, not just this import.
	defer func() {
		if cause := recover(); cause != nil {
			j.err = fmt.Errorf("parsing the run at byte %d: %v", j.offset, cause)
		}
	}()
	if j.err == nil {
		j.err = p.cutter.load(&j.run)
	}
	if j.err == nil {
		j.batch = parser.parse(&j.run, j.offset > 0)
	}
}
