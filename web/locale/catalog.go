package locale

import (
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/nicksnyder/go-i18n/v2/i18n"
	"golang.org/x/text/language"
)

//go:embed messages/*.toml
var files embed.FS

// catalog holds one language. An area is parsed when one of its ids is first
// asked for, since parsing them all takes longer than analysing a small capture.
type catalog struct {
	areas func() []area
	found sync.Map // id to *i18n.Localizer
}

type area struct {
	text   string
	parsed func() wording
}

type wording struct {
	messages  []*i18n.Message
	localizer *i18n.Localizer
}

func newCatalog(code string) *catalog {
	return &catalog{areas: sync.OnceValue(func() (areas []area) {
		names, _ := fs.Glob(files, "messages/*."+code+".toml") // the pattern is valid
		for _, name := range names {
			text, _ := files.ReadFile(name) // embedded files are always readable
			areas = append(areas, area{"\n" + string(text), sync.OnceValue(func() wording { return parse(code, name, text) })})
		}
		return areas
	})}
}

func parse(code, name string, text []byte) wording {
	bundle := i18n.NewBundle(language.Make(code))
	bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
	file, err := bundle.ParseMessageFileBytes(text, name)
	if err != nil {
		panic(name + ": " + err.Error())
	}
	return wording{file.Messages, i18n.NewLocalizer(bundle, code)}
}

// find returns the area that words id, or nil.
func (c *catalog) find(id string) *i18n.Localizer {
	if found, ok := c.found.Load(id); ok {
		return found.(*i18n.Localizer)
	}
	for _, area := range c.areas() {
		if strings.Contains(area.text, "\n\""+id+"\"") {
			c.found.Store(id, area.parsed().localizer)
			return area.parsed().localizer
		}
	}
	return nil
}

// Templates returns the wording of every id with one of the prefixes, its
// placeholders still in it, for scripts to fill in.
func (l *Locale) Templates(prefixes []string) map[string]string {
	templates := map[string]string{}
	for _, prefix := range prefixes {
		for _, area := range l.catalog.areas() {
			if !strings.Contains(area.text, "\n\""+prefix) {
				continue
			}
			for _, message := range area.parsed().messages {
				if strings.HasPrefix(message.ID, prefix) {
					templates[message.ID] = message.Other
				}
			}
		}
	}
	return templates
}
