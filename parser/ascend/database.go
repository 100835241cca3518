package ascend

import (
	"stepscope/parser/database"
	"stepscope/parser/profile"
)

// export is ascend_pytorch_profiler.db or msprof.db being read. Its tables are
// scanned whole and joined here, because the exporter writes few indexes.
type export struct {
	*reading
	in    *input
	texts map[int64]string
}

// sheet is the slices that one connection has read. Its sites are its own until
// the builder adopts them.
type sheet struct {
	*export
	db     *database.DB
	args   profile.ArgsWriter
	object object
	// sites describe themselves later, when the rank's strings are free to use.
	sites    []func(*profile.Rank) (profile.Lane, profile.Symbol)
	numbers  map[siteKey]profile.SiteID
	rows     [][]profile.Row
	backward int
	err      error
}

// siteKey holds the raw ids that tell two sites of a sheet apart.
type siteKey struct{ table, lane, name, detail int64 }

func (r *reading) readDatabase(in *input) error {
	e := &export{reading: r, in: in, texts: map[int64]string{}}
	if first := e.withSheet((*sheet).scanTexts); first.err != nil {
		return first.err
	}
	scans := []func(*sheet){(*sheet).scanDevice, (*sheet).scanFramework, (*sheet).scanRuntime, (*sheet).scanSurroundings}
	sheets := make([]*sheet, len(scans))
	profile.Each(len(scans), func(i int) { sheets[i] = e.withSheet(scans[i]) })
	backward := 0
	for _, s := range sheets {
		if s.err != nil {
			return s.err
		}
		backward += s.backward
	}
	for _, s := range sheets {
		s.handTo(r.builder)
	}
	if backward > 0 {
		r.warn(in, "repaired.backward_rows", "count", backward)
	}
	return nil
}

func (e *export) withSheet(scan func(*sheet)) *sheet {
	s := &sheet{export: e, args: profile.ArgsWriter{Store: e.store}, numbers: map[siteKey]profile.SiteID{}}
	if s.db, s.err = database.Open(e.ctx, e.in.File); s.err == nil {
		defer s.db.Close()
		scan(s)
		s.args.Flush()
	}
	return s
}

// scan visits a table's rows, unless an earlier scan has failed.
func (s *sheet) scan(table string, columns []string, visit func(database.Row)) {
	if s.err == nil {
		s.err = s.db.Scan(table, columns, visit)
	}
}

func (s *sheet) keepsAll() bool { return s.args.Store != nil }

func (s *sheet) scanTexts() {
	s.scan("STRING_IDS", []string{"id", "value"}, func(row database.Row) {
		if text := row.Text(1); text != "N/A" {
			s.texts[row.Int(0)] = text
		}
	})
}

// text reads a column that holds an id in STRING_IDS.
func (s *sheet) text(row database.Row, column int) string { return s.texts[row.IntOr(column, -1)] }

// enum reads one of the tables that name small numbers.
func (s *sheet) enum(table string) map[int64]string {
	names := map[int64]string{}
	s.scan(table, []string{"id", "name"}, func(row database.Row) { names[row.Int(0)] = row.Text(1) })
	return names
}

func (s *sheet) newSite(key siteKey, describe func(*profile.Rank) (profile.Lane, profile.Symbol)) profile.SiteID {
	id := profile.SiteID(len(s.sites))
	s.sites, s.numbers[key] = append(s.sites, describe), id
	return id
}

// add keeps a slice, with the arguments gathered since the last one.
func (s *sheet) add(site profile.SiteID, start, end profile.Time, key uint64) {
	const chunk = 1 << 13
	if end < start {
		s.backward++
	}
	if len(s.rows) == 0 || len(s.rows[len(s.rows)-1]) == chunk {
		s.rows = append(s.rows, make([]profile.Row, 0, chunk))
	}
	last := &s.rows[len(s.rows)-1]
	*last = append(*last, profile.Row{Start: start, Dur: min(end-start, profile.MaxTime), Key: key, Site: site, Args: s.object.flush(&s.args)})
}

func (s *sheet) handTo(b *profile.Builder) {
	sites := make([]profile.SiteID, len(s.sites))
	for i, describe := range s.sites {
		sites[i] = b.Site(describe(b.Rank))
	}
	b.AdoptNumbered(s.rows, sites)
}

// keyIn reads a connection id.
func keyIn(row database.Row, column int) uint64 {
	id := row.IntOr(column, -1)
	return linkKey(uint64(id), id >= 0)
}
