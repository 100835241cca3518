// Package profiletest spells parts of the model, for tests to compare.
package profiletest

import "stepscope/parser/profile"

// Callers names the chain that led to a slice, nearest first.
func Callers(rank *profile.Rank, id profile.SliceID) (names []string) {
	for caller := range rank.Callers(id) {
		names = append(names, rank.Text(rank.SymbolOf(caller).Name))
	}
	return names
}

// IDs lists the catalog ids of messages.
func IDs(messages []profile.Message) (ids []string) {
	for _, message := range messages {
		ids = append(ids, message.ID())
	}
	return ids
}
