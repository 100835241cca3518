// Package vocabulary gives every vendor's names one meaning.
package vocabulary

import "stepscope/parser/profile"

// Label completes a rank's symbols from their names: the type, short form and
// class of device work, and the roles of host calls and markers.
func Label(rank *profile.Rank) {
	labelWork(rank)
	for i := range rank.Symbols {
		symbol := &rank.Symbols[i]
		if !symbol.Kind.IsWork() {
			labelHost(rank, symbol)
		}
		if symbol.Type == 0 {
			symbol.Type = symbol.Name
		}
		if symbol.Short == 0 {
			symbol.Short = symbol.Type
		}
		labelPhase(rank, symbol)
	}
	for i := range rank.Transfers {
		transfer := &rank.Transfers[i]
		transfer.Operation = rank.Intern(Operation(rank.Text(transfer.Name)))
	}
}
