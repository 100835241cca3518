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
	text      string
	localizer func() *i18n.Localizer
}

func newCatalog(code string) *catalog {
	return &catalog{areas: sync.OnceValue(func() (areas []area) {
		names, _ := fs.Glob(files, "messages/*."+code+".toml") // the pattern is valid
		for _, name := range names {
			text, _ := files.ReadFile(name) // embedded files are always readable
			areas = append(areas, area{"\n" + string(text), sync.OnceValue(func() *i18n.Localizer {
				bundle := i18n.NewBundle(language.Make(code))
				bundle.RegisterUnmarshalFunc("toml", toml.Unmarshal)
				bundle.MustParseMessageFileBytes(text, name)
				return i18n.NewLocalizer(bundle, code)
			})})
		}
		return areas
	})}
}

// find returns the area that words id, or nil.
func (c *catalog) find(id string) *i18n.Localizer {
	if found, ok := c.found.Load(id); ok {
		return found.(*i18n.Localizer)
	}
	for _, area := range c.areas() {
		if strings.Contains(area.text, "\n\""+id+"\"") {
			c.found.Store(id, area.localizer())
			return area.localizer()
		}
	}
	return nil
}
