package console

import (
	"embed"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/dustin/go-humanize"
	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
)

//go:embed templates/*.html
var templateFiles embed.FS

// renderer is the templates, with functions that speak for whichever visit has it at the moment.
type renderer struct {
	visit
	templates *template.Template // parsed at first use
}

// newRenderers also bounds how many cores the console takes from scheduling.
func newRenderers() chan *renderer {
	free := make(chan *renderer, 2)
	for range cap(free) {
		free <- &renderer{}
	}
	return free
}

func (v *visit) render(name string, data any) (template.HTML, error) {
	r := <-v.renderers
	defer func() { r.visit = visit{}; v.renderers <- r }()
	if r.visit = *v; r.templates == nil {
		r.templates = parseTemplates(&r.visit)
	}
	var html strings.Builder
	err := r.templates.ExecuteTemplate(&html, name, data)
	return template.HTML(html.String()), err
}

func parseTemplates(v *visit) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"t": v.say, "may": v.may, "mayAnywhere": v.mayAnywhere, "here": v.with, "query": v.text, "section": v.section, "filtered": v.filtered,
		"ago": v.ago, "exact": v.exact, "withOffset": withOffset, "took": v.took, "describe": v.describe, "headline": v.headline,
		"status": v.status, "reason": v.reason,
		"link":    func(parts ...any) string { return v.base + concat(parts) },
		"jobLink": func(app, name string) string { return v.base + jobPath(app, name) },
		"runLink": func(id int64) string { return v.base + runPath(id) },
		"static":  func(file string) string { return v.base + staticPath(file) },
		"icon":    icon, "count": count, "json": prettyJSON, "join": strings.Join, "hasSuffix": strings.HasSuffix, "webLink": isWebLink,
		"maxFileBytes": func() int { return maxFileBytes },
		"note":         func(text string) string { return v.lang.Note(text) },
		"audited":      func(text string) string { return v.lang.Audited(text) },
		"cutMark":      func(text string) string { return v.lang.CutMark(text) },
		"refusal":      func(message string) string { return v.lang.Refusal(message) },
		"bytes":        func(n int64) string { return humanize.IBytes(uint64(n)) },
	}).ParseFS(templateFiles, "templates/*.html"))
}

type menuItem struct {
	Section, Icon, Label string
	ForAdmins            bool
}

// menu is in groups. A phone shows the first, and the others on demand.
var menu = [3][]menuItem{
	{{"", "home", "ui.overview", false}, {"jobs", "jobs", "ui.jobs", false}, {"runs", "runs", "ui.runs", false}, {"alerts", "bell", "ui.alerts", false}},
	{{"apps", "apps", "ui.apps", false}, {"workers", "workers", "ui.workers", false}, {"calendars", "calendar", "ui.calendars", false}},
	{{"users", "user", "ui.users", true}, {"audit", "audit", "ui.audit", true}, {"account", "key", "ui.account", false}, {"cluster", "cluster", "ui.cluster", false}},
}

// frame is what the layout gets.
type frame struct {
	*page
	Body            template.HTML
	Caller          api.Caller
	Menu            [3][]menuItem
	Language, Theme string
	Zone            string
}

func (v *visit) show(status int, p *page) {
	f := frame{page: p, Caller: v.caller, Menu: menu, Language: v.lang.Tag(), Theme: v.cookie(themeCookie), Zone: v.zone.String()}
	var html template.HTML
	var err error
	if f.Body, err = v.render(p.Template, p.Data); err == nil {
		html, err = v.render("layout", f)
	}
	if err != nil {
		v.log.Error("the console could not render a page", zap.String("route", v.r.Pattern), zap.Error(err))
		http.Error(v.w, v.say("ui.problem.internal"), http.StatusInternalServerError)
		return
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = io.WriteString(v.w, string(html)) // it fails if the visitor has gone
}

func concat(parts []any) string {
	var text strings.Builder
	for _, part := range parts {
		fmt.Fprint(&text, part)
	}
	return text.String()
}

// icon draws a symbol of the layout's sprite.
func icon(name any) template.HTML {
	return template.HTML(`<svg class="icon" aria-hidden="true"><use href="#i-` + template.HTMLEscapeString(fmt.Sprint(name)) + `"/></svg>`)
}

func isWebLink(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && !strings.ContainsAny(text, " \n")
}
