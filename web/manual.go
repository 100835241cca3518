package web

import (
	"slices"

	"github.com/go-chi/chi/v5"

	"stepscope/parser/profile"
	"stepscope/web/locale"
	"stepscope/web/manual"
	"stepscope/web/view"
)

func manualRoutes(r chi.Router) {
	r.Get("/manual", handle(openManual))
	r.Get("/manual/", handle(openManual))
	r.Get("/manual/{name}", handle(func(c *call) error {
		pages := manual.Pages()
		at := slices.IndexFunc(pages, func(page manual.Page) bool { return page.Name == c.parameter("name") })
		if at < 0 {
			return profile.Say("request.no_page")
		}
		return c.render(view.ManualPage(c.Page, pages, pages[at]))
	}))
}

// openManual goes to the first page that the reader can read.
func openManual(c *call) error {
	pages := manual.Pages()
	at := slices.IndexFunc(pages, func(page manual.Page) bool { return c.Locale == locale.Chinese || page.Language() == "en" })
	c.redirect(pages[at].Href())
	return nil
}
