package ascend

import (
	"cmp"
	"slices"
	"strconv"

	"stepscope/parser/database"
	"stepscope/parser/profile"
)

// taskInfo is what the other tables say about a row of TASK.
type taskInfo struct {
	// kernel is one more than its place among the kernels, and piece among the pieces.
	kernel, piece int32
	bytes         int64
}

// deviceTables holds the tables that describe tasks.
type deviceTables struct {
	info    byID[taskInfo]
	kernels []kernelInfo
	pieces  []pieceInfo
	// carriers maps a collective's connection to one of its tasks, which knows its device and graph.
	carriers map[uint64]*taskRow
}

type kernelInfo struct {
	task     int32
	counters counters
}

type pieceInfo struct{ name, kernel, plane, from, to int64 }

func (s *sheet) scanDevice() {
	d := &deviceTables{carriers: map[uint64]*taskRow{}}
	var described tasks
	s.scanKernels(d, &described)
	s.scanPipes(d)
	s.scan("COMMUNICATION_TASK_INFO", []string{"globalTaskId", "size", "taskType", "planeId", "srcRank", "dstRank", "name"}, func(row database.Row) {
		d.pieces = append(d.pieces, pieceInfo{name: row.Int(2), kernel: row.IntOr(6, -1), plane: row.Int(3), from: row.Int(4), to: row.Int(5)})
		info := d.info.add(row.Int(0))
		info.piece, info.bytes = int32(len(d.pieces)), row.Int(1)
	})
	s.scan("MEMCPY_INFO", []string{"globalTaskId", "size"}, func(row database.Row) { d.info.add(row.Int(0)).bytes = row.Int(1) })
	device := s.scanTasks(d, described.distinct)
	s.scanCollectives(d, device)
}

func (s *sheet) scanKernels(d *deviceTables, described *tasks) {
	const id, name, opType, core, blocks, inputs, inputTypes, inputFormats, outputs = 0, 1, 2, 3, 4, 5, 6, 7, 8
	columns := []string{"globalTaskId", "name", "opType", "taskType", "blockNum|blockDim", "inputShapes", "inputDataTypes", "inputFormats", "outputShapes"}
	numbers := map[[outputs]int64]int32{}
	// The second table holds the AI CPU kernels that drive collectives.
	for _, table := range []string{"COMPUTE_TASK_INFO", "COMMUNICATION_SCHEDULE_TASK_INFO"} {
		s.scan(table, columns, func(row database.Row) {
			var ids [outputs]int64
			for i := range ids {
				ids[i] = row.Int(name + i)
			}
			number, known := numbers[ids]
			if !known {
				number = described.number(task{
					name: s.text(row, name), opType: s.text(row, opType), core: s.text(row, core), blocks: int32(row.Int(blocks)), listed: true,
					inputs: s.text(row, inputs), inputTypes: s.text(row, inputTypes), inputFormats: s.text(row, inputFormats), outputs: s.text(row, outputs),
				})
				numbers[ids] = number
			}
			d.kernels = append(d.kernels, kernelInfo{task: number, counters: noCounters})
			d.info.add(row.Int(id)).kernel = int32(len(d.kernels))
		})
	}
}

// scanPipes reads TASK_PMU_INFO, which has a row per kernel and counter.
func (s *sheet) scanPipes(d *deviceTables) {
	byName := map[string]int{}
	for counter, column := range counterColumns {
		for _, name := range column.Names {
			byName[name] = counter
		}
	}
	byText := map[int64]int{}
	for id, text := range s.texts {
		if counter, wanted := byName[text]; wanted {
			byText[id] = counter
		}
	}
	s.scan("TASK_PMU_INFO", []string{"name", "globalTaskId", "value"}, func(row database.Row) {
		counter, wanted := byText[row.Int(0)]
		if !wanted {
			return
		}
		if kernel := d.info.get(row.Int(1)).kernel; kernel > 0 {
			value := row.Float(2)
			if counter == cubeMicros || counter == vectorMicros {
				value /= float64(profile.Microsecond)
			}
			d.kernels[kernel-1].counters[counter] = float32(value)
		}
	})
}

// taskRow is a row of TASK.
type taskRow struct {
	start, end                     profile.Time
	link                           uint64
	global, taskType               int64
	device, stream, number, detail int32
	inGraph                        bool
}

// scanTasks returns the device of the first task.
func (s *sheet) scanTasks(d *deviceTables, described []*task) (device int) {
	var rows []taskRow
	columns := []string{"startNs", "endNs", "connectionId", "globalTaskId", "taskType", "deviceId", "streamId", "taskId", "contextId", "modelId"}
	s.scan("TASK", columns, func(row database.Row) {
		rows = append(rows, taskRow{
			start: row.Time(0), end: row.Time(1), link: keyIn(row, 2), global: row.Int(3), taskType: row.Int(4), device: int32(row.Int(5)),
			stream: int32(row.Int(6)), number: int32(row.Int(7)), detail: int32(row.IntOr(8, noID)), inGraph: keyIn(row, 9) != 0,
		})
	})
	isWrapper := wrappersAmong(rows)
	calls := map[profile.SiteID]int32{}
	implausible := 0
	for i := range rows {
		row := &rows[i]
		info := d.info.get(row.global)
		if info.kernel == 0 && info.piece == 0 && isWrapper(row) {
			continue
		}
		site, of := s.addTask(d, row, info, described)
		if info.piece > 0 {
			s.addPiece(row, &d.pieces[info.piece-1], info.bytes)
			d.carriers[row.link] = row
		}
		if info.kernel == 0 {
			continue
		}
		read := &d.kernels[info.kernel-1].counters
		pipes, plausible := read.pipes(row.end - row.start)
		if !plausible {
			implausible++
		} else if pipes != noPipes {
			if _, known := calls[site]; !known {
				calls[site] = s.kernels.number(*of)
			}
			s.kernels.calls = append(s.kernels.calls, call{start: row.start, dur: row.end - row.start, task: calls[site], pipes: pipes})
			s.kernels.clock.add(read, row.end-row.start, of.blocks)
		}
	}
	if implausible > 0 {
		s.warn(s.in, "repaired.counters", "count", implausible)
	}
	if len(rows) > 0 {
		device = int(rows[0].device)
	}
	return device
}

// wrappersAmong recognises the rows that only span the subtasks of one task. They
// have a kernel's type, and the exporter's own timeline leaves them out.
func wrappersAmong(rows []taskRow) func(*taskRow) bool {
	const noDetail = -1
	type identity struct{ device, stream, number int32 }
	starts := map[identity][]profile.Time{}
	for i := range rows {
		if row := &rows[i]; row.detail != noDetail {
			id := identity{row.device, row.stream, row.number}
			starts[id] = append(starts[id], row.start)
		}
	}
	for _, times := range starts {
		slices.Sort(times)
	}
	return func(row *taskRow) bool {
		// Task numbers wrap around in a long run, so time must agree too.
		times := starts[identity{row.device, row.stream, row.number}]
		at, _ := slices.BinarySearch(times, row.start-sameStart)
		return row.detail == noDetail && at < len(times) && times[at] <= row.end
	}
}

// The kinds of site on the device.
const (
	kernelSites = iota
	otherSites
	graphSites // added to the two above
	_
	pieceSites
	collectiveSites
)

func (s *sheet) addTask(d *deviceTables, row *taskRow, info taskInfo, described []*task) (profile.SiteID, *task) {
	key := siteKey{table: otherSites, lane: int64(row.device)<<32 | int64(uint32(row.stream)), name: row.taskType}
	var kernel *task
	if info.kernel > 0 {
		key.table, key.detail = kernelSites, int64(d.kernels[info.kernel-1].task)
		kernel = described[key.detail]
	} else if info.piece == 0 {
		key.detail = info.bytes
	} else if name := d.pieces[info.piece-1].kernel; carriesCollective(s.texts[name]) {
		// In a graph this task can be the only record of its collective.
		key.name = name
	}
	if row.inGraph {
		key.table += graphSites
	}
	site, known := s.numbers[key]
	if !known {
		taskType := s.texts[row.taskType]
		// A row with a kernel's type but no description is a wrapper whose subtasks were
		// lost, or a kernel of a graph that was captured before the profiler started.
		of := task{name: s.texts[key.name], core: "control", bytes: key.detail}
		if kernel != nil {
			kernel.core = cmp.Or(kernel.core, taskType)
			of = *kernel
		} else if row.inGraph && info.piece == 0 {
			of.core = taskType
		}
		of.device, of.stream, of.inGraph, of.scheduled = int(row.device), strconv.Itoa(int(row.stream)), row.inGraph, true
		site = s.newSite(key, func(rank *profile.Rank) (profile.Lane, profile.Symbol) { return of.lane(), of.symbol(rank) })
	}
	if s.keepsAll() {
		s.object.text("Task Type", s.texts[row.taskType])
		s.object.id("Stream Id", int64(row.stream))
		s.object.id("Task Id", int64(row.number))
		s.object.id("Subtask Id", int64(row.detail))
		s.object.id("connection_id", int64(row.link)-1)
	}
	s.add(site, row.start, row.end, row.link)
	return site, kernel
}

func (s *sheet) addPiece(row *taskRow, piece *pieceInfo, bytes int64) {
	key := siteKey{table: pieceSites, lane: int64(row.device), name: piece.name, detail: piece.plane}
	site, known := s.numbers[key]
	if !known {
		lane := profile.Lane{Kind: profile.LaneDeviceOther, Group: communicationGroup, Name: "Plane " + strconv.FormatInt(piece.plane, 10), Device: int(row.device)}
		name := s.texts[piece.name]
		site = s.newSite(key, func(rank *profile.Rank) (profile.Lane, profile.Symbol) {
			return lane, profile.Symbol{Name: rank.Intern(name), Kind: profile.KindRepeat}
		})
	}
	if s.keepsAll() {
		s.object.id("src rank", piece.from)
		s.object.id("dst rank", piece.to)
		s.object.id("size(Byte)", bytes)
	}
	s.add(site, row.start, row.end, 0)
}

func (s *sheet) scanCollectives(d *deviceTables, firstDevice int) {
	const start, end, connection, name, opType, group, dataType, elements, device, algorithm = 0, 1, 2, 3, 4, 5, 6, 7, 8, 9
	dataTypes := s.enum("ENUM_HCCL_DATA_TYPE")
	columns := []string{"startNs", "endNs", "connectionId", "opName", "opType", "groupName", "dataType", "count", "deviceId", "algType"}
	s.scan("COMMUNICATION_OP", columns, func(row database.Row) {
		link := keyIn(row, connection)
		carrier := d.carriers[link]
		if carrier == nil || link == 0 {
			carrier = &taskRow{device: int32(firstDevice)}
		}
		element, count := dataTypes[row.IntOr(dataType, -1)], min(max(row.Int(elements), 0), 1<<48)
		of := task{
			name: s.text(row, name), opType: s.text(row, opType), core: "HCCL",
			device: int(row.IntOr(device, int64(carrier.device))), bytes: payloadBytes(count, element), inGraph: carrier.inGraph,
		}
		s.exported.nameGroup(s.text(row, group), groupIn(of.name))
		if s.keepsAll() {
			s.object.text("data_type", element)
			s.object.text("alg_type", s.text(row, algorithm))
			s.object.id("count", count)
			s.object.id("connection_id", int64(link)-1)
		}
		// Every collective has a name of its own, so there is no site to share.
		site := s.newSite(siteKey{table: collectiveSites}, func(rank *profile.Rank) (profile.Lane, profile.Symbol) {
			return collectiveLane(of.device, groupIn(of.name)), of.symbol(rank)
		})
		s.add(site, row.Time(start), row.Time(end), link)
	})
}
