// Package view renders the pages, and holds the components that they and the
// reports share. Every address is relative to the site's root, which the layout
// sets as the document's base, so pages work under any path prefix.
package view

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"stepscope/analyzer"
	"stepscope/parser/profile"
	"stepscope/web/locale"
)

// Section is a page of a dataset, and the last part of its address.
type Section string

// The sections.
const (
	OverviewSection    Section = ""
	StepsSection       Section = "steps"
	IdleSection        Section = "idle"
	RanksSection       Section = "ranks"
	KernelsSection     Section = "kernels"
	MemorySection      Section = "memory"
	TimelineSection    Section = "timeline"
	AttributionSection Section = "attribution"
	ActionsSection     Section = "actions"
	CompareSection     Section = "compare"
	// These stand outside any dataset.
	ImportSection Section = "import"
	OtherSection  Section = "other"
)

// Page is what a request says about the page it wants.
type Page struct {
	// Root leads from the request's address to the site's root, such as "../../".
	Root string
	// Path is the request's path from the site's root, without a leading slash.
	Path  string
	Query url.Values
	// The rest is zero outside a dataset. Result is nil for benchmark results alone.
	DatasetID, DatasetName string
	Result                 *analyzer.Result
	Filter                 Filter
}

// Shell is what a page asks of the layout.
type Shell struct {
	Section Section
	// Title replaces the section's name in the browser's tab.
	Title string
	// Scripts names modules under static/js.
	Scripts []string
	// Words lists prefixes of the catalog ids that scripts may pass to t().
	Words []string
	// Wide gives the page the whole window.
	Wide bool
}

// T words a catalog id in the context's language.
func T(ctx context.Context, id string, pairs ...any) string { return locale.From(ctx).T(id, pairs...) }

// Say words a message in the context's language.
func Say(ctx context.Context, m profile.Message) string { return locale.From(ctx).Say(m) }

// URL adds name, value pairs to a path. Empty values are left out.
func URL(path string, pairs ...any) string { return withQuery(path, url.Values{}, pairs) }

func withQuery(path string, query url.Values, pairs []any) string {
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(fmt.Sprint(pair[0]), fmt.Sprint(pair[1]))
	}
	maps.DeleteFunc(query, func(name string, _ []string) bool { return query.Get(name) == "" })
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// DatasetURL is the address of a dataset's section.
func DatasetURL(id string, section Section) string {
	switch section {
	case OverviewSection:
		return "datasets/" + id
	case CompareSection:
		return URL("compare", "before", id)
	default:
		return "datasets/" + id + "/" + string(section)
	}
}

// Here is this page's address with some parameters changed. An empty value removes one.
func (p *Page) Here(pairs ...any) string {
	query := url.Values{}
	maps.Copy(query, p.Query)
	query.Del("lang")
	return withQuery("./"+p.Path, query, pairs)
}

// To is the address of another section, with the shared filter kept and then changed by the pairs.
func (p *Page) To(section Section, pairs ...any) string {
	query := url.Values{}
	if section != CompareSection {
		for _, name := range FilterParameters {
			query.Set(name, p.Query.Get(name))
		}
	}
	return withQuery(DatasetURL(p.DatasetID, section), query, pairs)
}

// API is the address of one of the dataset's API routes, such as "analysis".
func (p *Page) API(route string, pairs ...any) string {
	return URL("api/datasets/"+p.DatasetID+"/"+route, pairs...)
}

// SpanURL opens the timeline on a piece of evidence, whatever the filter was.
func (p *Page) SpanURL(span profile.Span, pairs ...any) string {
	place := []any{"rank", span.Rank, "from", int64(span.Start - p.Result.Origin), "to", int64(span.End - p.Result.Origin)}
	return URL(DatasetURL(p.DatasetID, TimelineSection), append(place, pairs...)...)
}

// RankIndex is the position in Result.Ranks of the rank that a page about one
// rank shows: the first in the filter, or else the first with steps.
func (p *Page) RankIndex() int {
	return max(0, slices.IndexFunc(p.Result.Ranks, func(rank *analyzer.Rank) bool {
		if len(p.Filter.Ranks) > 0 {
			return rank.Rank == p.Filter.Ranks[0]
		}
		return len(rank.Steps) > 0
	}))
}

// Rank is the rank at RankIndex.
func (p *Page) Rank() *analyzer.Rank { return p.Result.Ranks[p.RankIndex()] }
