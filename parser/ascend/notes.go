package ascend

import (
	"path"
	"slices"
	"strings"

	"stepscope/parser/internal/shell"
	"stepscope/parser/profile"
)

// notesOnBroken names the exports that cannot be read, whatever lies beside them.
func notesOnBroken(f *folder) (notes []profile.Message) {
	for _, in := range f.inputs {
		switch in.kind {
		case damagedDatabase:
			notes = append(notes, profile.Say("database.damaged", "file", in.Path))
		case misfit:
			notes = append(notes, profile.Say("unsupported.ascend_misfit", "file", in.Path, "expected", expectedContent[in.word]))
		default:
		}
	}
	return notes
}

// notesOn says what to do about folders that hold nothing readable. Commands are
// for the folder above, since the path may lead through an archive.
func notesOn(folders []*folder, othersLoad bool) []profile.Message {
	var notes []profile.Message
	var raw []string
	for _, f := range folders {
		first := func(k kind) string {
			return f.inputs[slices.IndexFunc(f.inputs, func(in *input) bool { return in.kind == k })].Path
		}
		switch {
		case f.has(rawDevice) && strings.HasSuffix(f.path, "_ascend_ms"):
			notes = append(notes, profile.Say("not_analysed", "folders", f.path, "command", analyseCommand("mindspore.profiler.profiler", path.Base(f.path))))
		case f.has(rawFramework), f.has(rawDevice) && (f.has(infoFile) || frameworkFolder.MatchString(f.path)):
			raw = append(raw, f.path)
		case f.has(rawDevice):
			notes = append(notes, profile.Say("not_analysed.msprof", "folders", f.path, "command", "msprof --export=on --output="+shell.Word(path.Base(f.path))))
		case f.has(legacyTable):
			notes = append(notes, profile.Say("unsupported.mindspore_legacy", "file", first(legacyTable)))
		case f.has(clusterSummary):
			if !othersLoad {
				notes = append(notes, profile.Say("unsupported.ascend_cluster", "file", first(clusterSummary)))
			}
		default:
			notes = append(notes, profile.Say("unsupported.ascend_side_file", "file", f.inputs[0].Path))
		}
	}
	return append(notes, analyseNotes(raw, othersLoad)...)
}

// analyseNotes gives one command for a whole folder of raw ranks. Beside
// analysed ranks each gets its own, because analysing again wipes the output.
func analyseNotes(raw []string, othersLoad bool) []profile.Message {
	const module = "torch_npu.profiler.profiler"
	together := len(raw) > 1 && !othersLoad && !slices.ContainsFunc(raw, func(dir string) bool {
		return path.Dir(dir) != path.Dir(raw[0]) || !frameworkFolder.MatchString(dir)
	})
	if together {
		return []profile.Message{profile.Say("not_analysed", "folders", strings.Join(raw, ", "), "command", analyseCommand(module, "."))}
	}
	var notes []profile.Message
	for _, dir := range raw {
		notes = append(notes, profile.Say("not_analysed", "folders", dir, "command", analyseCommand(module, path.Base(dir))))
	}
	return notes
}

// analyseCommand passes a folder with special characters as an argument, so that
// neither the shell nor Python can take its name for code.
func analyseCommand(module, dir string) string {
	if word := shell.Word(dir); word != dir || strings.Contains(dir, "!") {
		return `python -c "import sys; from ` + module + ` import analyse; analyse(sys.argv[1])" ` + word
	}
	return `python -c "from ` + module + ` import analyse; analyse('` + dir + `')"`
}
