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
	const name, group, start, elapsed, transit = 0, 1, 2, 3, 4
	columns := []string{"hccl_op_name", "group_name", "start_timestamp", "elapse_time", "transit_time"}
	return db.Scan("CommAnalyzerTime", columns, func(row database.Row) {
		t.addTransfer(row.Text(name), row.Text(group), profile.Transfer{
			Start:   profile.Time(min(max(row.Float(start)*float64(profile.Microsecond), 0), float64(profile.MaxTime))),
			Elapsed: fromMillis(row.Float(elapsed)), Transit: fromMillis(row.Float(transit)),
		})
	})
}

func (t *traffic) scanLinks(db *database.DB) error {
	columns := []string{"hccl_op_name", "group_name", "src_rank", "dst_rank", "transport_type", "transit_size", "transit_time", "op_name"}
	return db.Scan("CommAnalyzerMatrix", columns, func(row database.Row) {
		t.addLink(row.Text(0), row.Text(1), trailingNumber(row.Text(2), -1), trailingNumber(row.Text(3), -1),
			linkEntry{Transport: row.Text(4), Size: figure(row.Float(5)), Transit: figure(row.Float(6)), Example: row.Text(7)})
	})
}
