// Package ascend reads what torch_npu, MindSpore and msprof export on Ascend
// NPUs: traces, tables and databases, in any combination.
//
// Files are recognised by content. Names and folders only decide which files
// describe the same run. Each part of the model is then read from the best file
// that has it, so a run that was exported twice counts once.
package ascend

import (
	"context"
	"slices"

	"stepscope/parser/profile"
	"stepscope/parser/source"
)

// Find returns the Ascend captures among the files.
func Find(files []*source.File) source.Found {
	inputs := make([]*input, len(files))
	profile.Each(len(files), func(i int) { inputs[i] = recognise(files[i]) })
	inputs = slices.DeleteFunc(inputs, func(in *input) bool { return in.kind == unrecognised })

	var found source.Found
	var unexported []*folder
	for _, folder := range foldersOf(inputs) {
		runs := folder.runs()
		for _, run := range runs {
			found.Captures = append(found.Captures, source.Capture{
				Label: run.label,
				Files: run.files(),
				Read: func(ctx context.Context, args profile.ArgsStore) ([]*profile.Rank, error) {
					return run.read(ctx, args)
				},
			})
		}
		broken := notesOnBroken(folder)
		if found.Notes = append(found.Notes, broken...); len(runs)+len(broken) == 0 {
			unexported = append(unexported, folder)
		}
	}
	found.Notes = append(found.Notes, notesOn(unexported, len(found.Captures) > 0)...)
	return found
}
