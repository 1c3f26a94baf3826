package console

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/httpapi"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/scheduler/internal/words"
	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// The cookies that hold a browser's preferences. The page's script sets the zone.
const (
	themeCookie = "jetjob_theme"
	zoneCookie  = "jetjob_zone"
)

// visit is one request, and who makes it.
type visit struct {
	*console
	ctx context.Context
	w   http.ResponseWriter
	r   *http.Request
	// form is the query of a page, or the body of an action.
	form url.Values

	who    service.Principal
	caller api.Caller // zero for a stranger
	lang   words.Language
	zone   *time.Location
	now    time.Time
}

func (c *console) visit(w http.ResponseWriter, r *http.Request) *visit {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("Cache-Control", "no-store")
	v := &visit{console: c, ctx: r.Context(), w: w, r: r, form: r.URL.Query(), zone: time.UTC, now: time.Now()}
	v.who.From = httpapi.ClientAddress(r, c.service.TrustedProxies())
	v.lang = words.LanguageOf(r)
	if zone, err := schedule.Location(job.Schedule{Zone: v.cookie(zoneCookie)}); err == nil {
		v.zone = zone
	}
	return v
}

func (v *visit) identify() (err error) {
	if v.who, err = httpapi.Identify(v.service, v.r); err == nil {
		v.caller = v.who.Caller()
	}
	return err
}

func (v *visit) cookie(name string) string {
	if cookie, err := v.r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// say words a message. Its arguments are names and values by turns.
func (v *visit) say(id string, pairs ...any) string {
	args := words.Args{}
	for pair := range slices.Chunk(pairs, 2) {
		args[pair[0].(string)] = pair[1]
	}
	return v.lang.Say(id, args)
}

// The roles, as templates name them.
var rolesByName = map[string]api.Role{"operate": api.Operator, "edit": api.Editor, "administer": api.Admin}

// may only decides what is offered. The service decides what is done.
func (v *visit) may(role, app string) bool { return v.caller.Roles.In(app) >= rolesByName[role] }

func (v *visit) mayAnywhere(role string) bool {
	return slices.ContainsFunc(v.caller.Roles, func(g api.Grant) bool { return g.Role >= rolesByName[role] })
}

func (v *visit) text(name string) string { return strings.TrimSpace(v.form.Get(name)) }

// number is zero for what is none.
func (v *visit) number(name string) int64 {
	n, _ := strconv.ParseInt(v.text(name), 10, 64)
	return n
}

// with is the address of this page, with some of its query changed and from its first item on.
// Its arguments are names and values by turns.
func (v *visit) with(pairs ...string) string {
	query := v.r.URL.Query()
	query.Del("cursor")
	for pair := range slices.Chunk(pairs, 2) {
		query.Set(pair[0], pair[1])
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return v.base + (&url.URL{Path: v.r.URL.Path, RawQuery: query.Encode()}).String()
}

// filtered reports whether the address narrows what the page lists.
func (v *visit) filtered() bool {
	for name := range v.form {
		if v.text(name) != "" {
			return true
		}
	}
	return false
}

// section is the first part of the path.
func (v *visit) section() string {
	section, _, _ := strings.Cut(strings.TrimPrefix(v.r.URL.Path, "/"), "/")
	return section
}

func (v *visit) redirect(path string) { http.Redirect(v.w, v.r, v.base+path, http.StatusSeeOther) }

func jobPath(app, name string) string { return "/jobs/" + app + "/" + name }

func runPath(id int64) string { return "/runs/" + strconv.FormatInt(id, 10) }
