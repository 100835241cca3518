package ascend

import (
	"cmp"

	"stepscope/parser/database"
	"stepscope/parser/profile"
)

// readAnalysis takes from analysis.db what the text files have not already given.
func (r *reading) readAnalysis(in *input) error {
	db, err := database.Open(r.ctx, in.File)
	if err != nil {
		return err
	}
	defer db.Close()
	var stepErr, transferErr, linkErr error
	if len(r.steps) == 0 {
		stepErr = r.scanSteps(in, db)
	}
	if len(r.traffic.transfers) == 0 {
		transferErr = r.traffic.scanTransfers(db)
	}
	if len(r.traffic.links) == 0 {
		linkErr = r.traffic.scanLinks(db)
	}
	return cmp.Or(stepErr, transferErr, linkErr)
}

func (r *reading) scanSteps(in *input, db *database.DB) error {
	var rows []stepRow
	err := db.Scan("StepTraceTime", []string{
		stepComputing: "computing", stepExposed: "communication_not_overlapped", stepCommunication: "communication", stepFree: "free",
		stepStage: "stage", stepBubble: "bubble", stepPreparing: "preparing", stepName: "step", stepDevice: "deviceId",
	}, func(row database.Row) {
		found := newStepRow(row.Text(stepName), int(row.IntOr(stepDevice, anyDevice)), func(column int) (profile.Time, bool) {
			return profile.Time(wholeNumber(row.Float(column) * float64(profile.Microsecond))), !row.Null(column)
		})
		found.step.FromDatabase = true
		rows = append(rows, found)
	})
	r.keepSteps(in, rows)
	return err
}

func (t *traffic) scanTransfers(db *database.DB) error {
	const name, group, step = 0, 1, 2
	keyOf := func(row database.Row) string { return row.Text(name) + "@" + row.Text(group) + "@" + row.Text(step) }
	// There is a row per packet size, and each repeats its transport's total.
	sent, counted := map[string]wire{}, map[string]bool{}
	err := db.Scan("CommAnalyzerBandwidth", []string{"hccl_op_name", "group_name", "step", "transport_type", "transit_size"}, func(row database.Row) {
		key, transport := keyOf(row), row.Text(3)
		if sum := sent[key]; !counted[key+transport] {
			sum.add(transport, row.Float(4))
			sent[key], counted[key+transport] = sum, true
		}
	})
	columns := []string{"hccl_op_name", "group_name", "step", "start_timestamp", "elapse_time", "transit_time", "wait_time"}
	return cmp.Or(err, db.Scan("CommAnalyzerTime", columns, func(row database.Row) {
		sum := sent[keyOf(row)]
		start := min(max(row.Float(3)*float64(profile.Microsecond), 0), float64(profile.MaxTime))
		t.addTransfer(row.Text(name), row.Text(group), profile.Transfer{
			Start: profile.Time(start), Bytes: sum.bytes(),
			Elapsed: fromMillis(row.Float(4)), Transit: fromMillis(row.Float(5)), Wait: fromMillis(row.Float(6)),
		})
	}))
}

func (t *traffic) scanLinks(db *database.DB) error {
	columns := []string{"hccl_op_name", "group_name", "src_rank", "dst_rank", "transport_type", "transit_size", "transit_time", "op_name"}
	return db.Scan("CommAnalyzerMatrix", columns, func(row database.Row) {
		t.addLink(row.Text(0), row.Text(1), trailingNumber(row.Text(2), -1), trailingNumber(row.Text(3), -1),
			linkEntry{Transport: row.Text(4), Size: figure(row.Float(5)), Transit: figure(row.Float(6)), Example: row.Text(7)})
	})
}
