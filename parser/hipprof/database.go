package hipprof

import (
	"bytes"
	"cmp"
	"context"
	"regexp"
	"runtime"
	"strconv"

	"github.com/goccy/go-json"

	"stepscope/parser/database"
	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// configKey matches "<address>_<pid>_<Unix seconds>". A large schema moves to
// the end of the file, but the rows of CONFIG stay at its start.
var configKey = regexp.MustCompile(`\d_\d+_\d+_\d{10}`)

func looksLikeDatabase(head []byte) bool {
	return database.Is(head) && (bytes.Contains(head, []byte("STR_TABLE")) || configKey.Match(head))
}

func (s *survey) addDatabase(file *source.File) {
	processes, err := processesOf(file)
	switch {
	case err != nil:
		s.refuse(file, err)
	case len(processes) > 0:
		s.databases = append(s.databases, &recording{files: []*source.File{file}, processes: processes})
	}
}

// processesOf lists the processes that recorded anything, and none for another program's database.
func processesOf(file *source.File) (processes []process, err error) {
	db, err := database.Open(context.Background(), file)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	if !db.Has("CONFIG") || !db.Has("STR_TABLE") {
		return nil, nil
	}
	err = db.Scan("CONFIG", []string{"KEY", "IP", "PID", "TIME_OF_DAY", "RANK_ID"}, func(row database.Row) {
		p := process{key: row.Text(0), address: row.Text(1), pid: row.Text(2), began: row.Time(3), rank: int(row.IntOr(4, profile.UnknownRank))}
		recorded := false
		for _, table := range eventTables {
			if db.Has(table.prefix + p.key) {
				recorded, p.usesDevice = true, p.usesDevice || !table.lane.OnHost()
			}
		}
		if recorded {
			processes = append(processes, p)
		}
	})
	if err == nil && len(processes) == 0 {
		err = profile.Say("hipprof.empty_database", "file", file.Path)
	}
	return processes, err
}

// The columns that every event table is read as. Each table has some of them.
const (
	colBegin = iota
	colEnd
	colIndex
	colName
	colPlace // the thread or the queue
	colDevice
	colBytes
	colArgs
)

type eventTable struct {
	prefix  string
	lane    profile.LaneKind
	kind    profile.Kind
	columns []string
}

var (
	kernelColumns = []string{"BeginNs", "EndNs", "_Index", "Name", "queue_id", "dev_id", "", "PARS"}
	eventTables   = []eventTable{
		{"HIP_", profile.LaneRuntime, profile.KindRuntime, []string{"BeginNs", "EndNs", "_Index", "Name", "tid", "", "", "args"}},
		{"HIPTX_", profile.LaneOperators, profile.KindAnnotation, []string{"BeginNs", "EndNs", "_Index", "message", "tid", "", "", ""}},
		{"MPI_", profile.LaneOperators, profile.KindOperator, []string{"BeginNs", "Elapse", "ID", "MPI_TYPE", "rankid", "", "", ""}},
		{"HIPOPS_", profile.LaneStream, profile.KindKernel, kernelColumns},
		{"RCCLOPS_", profile.LaneStream, profile.KindCollective, kernelColumns},
		{"HIPCOPY_", profile.LaneStream, profile.KindCopy, []string{"BeginNs", "EndNs", "_Index", "Kind", "queue_id", "dev_id", "Bytes", ""}},
	}
	copyNames = map[string]string{"4595": "DeviceToHost", "4596": "HostToDevice", "4597": "DeviceToDevice", "4615": "Memset"}
)

// spot is what the rows of one site share, and what they add up to.
type spot struct {
	table       *eventTable
	name, place string
	device      int
	bytes       int64

	usage usage
}

// tableScan is one part of an event table, read before the names of its calls are known.
type tableScan struct {
	table *eventTable
	key   string
	part  int
	spots []spot
	// The Site of a row is a position in spots.
	chunks [][]profile.Row
}

// bytesPerPart is the size of database that is worth another connection to each table.
const bytesPerPart = 16 << 20

// readDatabase shares out the parts of every table of every process among the cores.
func readDatabase(ctx context.Context, r *recording, tables []*statistics, args profile.ArgsStore) ([]*profile.Rank, error) {
	file := r.files[0]
	parts := min(int(file.Estimate()/bytesPerPart)+1, runtime.GOMAXPROCS(0))
	var scans []tableScan
	for _, p := range r.processes {
		for i := range len(eventTables) * parts {
			scans = append(scans, tableScan{table: &eventTables[i/parts], key: p.key, part: i % parts})
		}
	}
	errs := make([]error, len(scans)+1)
	var kernelNames map[[2]string]string
	profile.Each(len(errs), func(i int) {
		db, err := database.Open(ctx, file)
		if errs[i] = err; err != nil {
			return
		}
		defer db.Close()
		if i == len(scans) {
			kernelNames, errs[i] = kernelNamesIn(db)
		} else {
			errs[i] = scans[i].read(db, parts, args)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	callNames := nameCalls(scans, tables)
	ranks := make([]*profile.Rank, len(r.processes))
	for i, p := range r.processes {
		b := newBuilder(profile.DCU, file, "hipprof database", args)
		b.ID = max(p.rank, profile.UnknownRank)
		own := scans[i*len(eventTables)*parts:][:len(eventTables)*parts]
		for j := range own {
			own[j].handTo(b, processName(p.address, p.pid), func(s *spot) string {
				switch s.table.kind {
				case profile.KindRuntime:
					return cmp.Or(callNames[s.name], "HIP call "+s.name)
				case profile.KindKernel, profile.KindCollective:
					return cmp.Or(kernelNames[[2]string{p.key, s.name}], s.name)
				case profile.KindCopy:
					return cmp.Or(copyNames[s.name], "Copy "+s.name)
				}
				return s.name
			})
		}
		ranks[i] = b.Build()
	}
	return ranks, nil
}

// kernelNamesIn is keyed by process and id, because ids restart in every process.
func kernelNamesIn(db *database.DB) (map[[2]string]string, error) {
	const kernelName = 6
	names := map[[2]string]string{}
	return names, db.Scan("STR_TABLE", []string{"TYPE", "CONFIG_KEY", "STR_ID", "STR_NAME"}, func(row database.Row) {
		if row.Int(0) == kernelName {
			names[[2]string{row.Text(1), row.Text(2)}] = row.Text(3)
		}
	})
}

func (t *tableScan) read(db *database.DB, parts int, store profile.ArgsStore) error {
	const chunkRows = 1 << 14
	var (
		sites      = map[string]profile.SiteID{}
		args       = profile.ArgsWriter{Store: store}
		site, text []byte
		rows       []profile.Row
	)
	defer args.Flush()
	columns := t.table.columns
	err := db.ScanPart(t.table.prefix+t.key, columns, t.part, parts, func(row database.Row) {
		site = site[:0]
		for column := colName; column <= colBytes && columns[column] != ""; column++ {
			site = append(append(site, row.Bytes(column)...), 0)
		}
		id, known := sites[string(site)]
		if !known {
			id, sites[string(site)] = profile.SiteID(len(t.spots)), profile.SiteID(len(t.spots))
			t.spots = append(t.spots, spot{
				table: t.table, name: row.Text(colName), place: row.Text(colPlace), device: int(row.Int(colDevice)), bytes: row.Int(colBytes),
			})
		}
		slice := profile.Row{Start: row.Time(colBegin), Dur: row.Time(colEnd), Key: uint64(row.Int(colIndex)), Site: id}
		if columns[colEnd] == "EndNs" {
			slice.Dur -= slice.Start
		}
		if store != nil {
			text = appendArgs(text[:0], slice.Key, row.Text(colArgs))
			slice.Args = args.Add(text)
		}
		t.spots[id].usage = t.spots[id].usage.plus(usage{1, slice.Dur})
		if len(rows) == chunkRows {
			t.chunks, rows = append(t.chunks, rows), make([]profile.Row, 0, chunkRows)
		}
		rows = append(rows, slice)
	})
	t.chunks = append(t.chunks, rows)
	return err
}

func appendArgs(text []byte, index uint64, arguments string) []byte {
	text = strconv.AppendUint(append(text, `{"index":`...), index, 10)
	if arguments != "" {
		quoted, _ := json.Marshal(arguments) // a string always encodes
		text = append(append(text, `,"args":`...), quoted...)
	}
	return append(text, '}')
}

func (t *tableScan) handTo(b *profile.Builder, process string, nameOf func(*spot) string) {
	sites := make([]profile.SiteID, len(t.spots))
	for i := range t.spots {
		s := &t.spots[i]
		lane, symbol := streamLane(process, s.device, s.place), profile.Symbol{Name: b.Intern(nameOf(s)), Kind: t.table.kind}
		if t.table.lane.OnHost() {
			lane = hostLane(t.table.lane, process, s.place)
		} else if symbol.Kind == profile.KindCopy {
			symbol = copySymbol(b, nameOf(s), s.bytes)
		}
		sites[i] = b.Site(lane, symbol)
	}
	b.AdoptNumbered(t.chunks, sites)
	t.chunks = nil
}
