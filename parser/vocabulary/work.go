package vocabulary

import (
	"fmt"
	"hash/crc32"
	"sync"

	"stepscope/parser/profile"
)

var (
	kernelGlossary    = glossaryOf(kernelRules)
	compiledGlossary  = glossaryOf(compiledRules)
	operationGlossary = sync.OnceValue(func() *glossary {
		return newGlossary(len(operations), func(i int) string { return operations[i].terms })
	})
)

func glossaryOf(rules []rule) func() *glossary {
	return sync.OnceValue(func() *glossary {
		return newGlossary(len(rules), func(i int) string { return rules[i].terms })
	})
}

// meaning is what a kernel type's name says.
type meaning struct {
	short profile.StringID
	class profile.Class
	role  profile.Role
	hint  hint
	known bool
}

func ruleFor(name kernelName) rule {
	rules, terms := kernelRules, kernelGlossary
	if hasAnyPrefix(name.subject, compiledPrefixes) {
		rules, terms = compiledRules, compiledGlossary
	}
	if entry := terms().find(name.subject); entry != noEntry {
		return rules[entry]
	}
	// Arguments may suggest a class, but are too weak to move time to another bucket.
	if entry := terms().find(name.arguments); entry != noEntry && !isBucket(rules[entry].class) {
		return rule{class: rules[entry].class}
	}
	return rule{}
}

// isBucket reports whether a class is a bucket of its own and not part of compute.
func isBucket(class profile.Class) bool {
	return class == profile.ClassCommunication || class == profile.ClassCopy
}

// labelWork gives all device work its type, short form and class, and corrects
// the kind of kernels that really communicate or copy. Afterwards the class is
// communication exactly for collectives, and copy exactly for copies.
func labelWork(rank *profile.Rank) {
	for i := range rank.Symbols {
		if symbol := &rank.Symbols[i]; symbol.Kind.IsWork() && symbol.Type == 0 {
			symbol.Type = symbol.Name
			if rank.Vendor == profile.Ascend && symbol.Kind != profile.KindCopy {
				symbol.Type = rank.Intern(ascendType(rank.Text(symbol.Name)))
			}
		}
	}
	meanings := make([]meaning, rank.Strings.Len())
	for i := range rank.Symbols {
		symbol := &rank.Symbols[i]
		if symbol.Kind.IsWork() && !meanings[symbol.Type].known {
			meanings[symbol.Type] = meaningOf(rank, symbol.Type)
		}
	}
	tellApart(rank, meanings)
	for i := range rank.Symbols {
		if symbol := &rank.Symbols[i]; symbol.Kind.IsWork() {
			meanings[symbol.Type].apply(rank, symbol)
		}
	}
	settleAmbiguous(rank, meanings)
}

func meaningOf(rank *profile.Rank, kernelType profile.StringID) meaning {
	text := rank.Text(kernelType)
	name := parseKernelName(text)
	found := ruleFor(name)
	of := meaning{short: kernelType, class: found.class, role: found.role, hint: found.hint, known: true}
	if name.short != text {
		of.short = rank.Intern(name.short)
	}
	return of
}

// tellApart tags the short forms that several types share. The tag comes from
// the full name, so it is the same on every rank and in every capture.
func tellApart(rank *profile.Rank, meanings []meaning) {
	uses := make([]int32, rank.Strings.Len())
	for _, of := range meanings {
		if of.known {
			uses[of.short]++
		}
	}
	for i := range meanings {
		if of, kernelType := &meanings[i], profile.StringID(i); uses[of.short] > 1 && of.short != kernelType {
			tag := uint16(crc32.ChecksumIEEE(rank.Strings.Bytes(kernelType)))
			of.short = rank.Intern(fmt.Sprintf("%s #%04x", rank.Text(of.short), tag))
		}
	}
}

func (m *meaning) apply(rank *profile.Rank, symbol *profile.Symbol) {
	symbol.Short = m.short
	switch {
	case symbol.Kind == profile.KindCopy || symbol.Kind == profile.KindKernel && m.class == profile.ClassCopy:
		symbol.Kind, symbol.Class = profile.KindCopy, profile.ClassCopy
	case symbol.Kind == profile.KindCollective || m.class == profile.ClassCommunication:
		symbol.Kind, symbol.Class = profile.KindCollective, profile.ClassCommunication
		if m.role == profile.RoleFusedCollective {
			symbol.Role = m.role
		}
		labelOperation(rank, symbol)
	default:
		symbol.Class, symbol.Role = m.class, m.role
	}
}

// Operation returns the one spelling of the collective that a name mentions, or "".
func Operation(name string) string {
	if entry := operationGlossary().find(name); entry != noEntry {
		return operations[entry].name
	}
	return ""
}

// labelOperation spells the operation one way, from what the reader found or else from the name.
func labelOperation(rank *profile.Rank, symbol *profile.Symbol) {
	for _, source := range [...]profile.StringID{symbol.Operation, symbol.Short, symbol.Name} {
		entry := operationGlossary().find(rank.Text(source))
		if entry == noEntry {
			continue
		}
		symbol.Operation = rank.Intern(operations[entry].name)
		if symbol.Role == profile.RoleNone {
			symbol.Role = operations[entry].role
		}
		return
	}
}
