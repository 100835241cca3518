// Package shell spells the commands that messages tell the user to run.
package shell

import "mvdan.cc/sh/v3/syntax"

// Word makes a file's name one word of a command. A name that no shell can
// hold gives way to a placeholder.
func Word(name string) string {
	word, err := syntax.Quote(name, syntax.LangBash)
	if err != nil {
		return "NAME"
	}
	return word
}
