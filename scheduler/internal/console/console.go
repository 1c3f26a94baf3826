// Package console is the face of the service for browsers. It holds no rule of its own.
//
// A GET gives a page, rendered here in the visitor's language; a live page fetches itself again.
// A POST is an action, which the page's script sends, and whose outcome or refusal it shows in place.
package console

import (
	"context"
	"net/http"
	"time"

	"go.uber.org/zap"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

const (
	contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

	// pageTimeout keeps a page from hanging while an election lasts.
	pageTimeout = 10 * time.Second
	// maxFormBytes holds the largest script, with every byte escaped.
	maxFormBytes         = 4 << 20
	maxStrangerFormBytes = 16 << 10
)

type console struct {
	service   *service.Service
	log       *zap.Logger
	base      string // the public URL's path
	mux       *http.ServeMux
	renderers chan *renderer
}

// Sections are the first parts of the console's paths.
var Sections = []string{
	"account", "alerts", "apps", "audit", "calendars", "cluster", "highlight", "jobs", "preferences", "runs", "signin", "signout", "static", "users", "workers",
}

// Routes gives the console every path that no other face of httpapi has.
func Routes(log *zap.Logger) func(*service.Service, *http.ServeMux) {
	return func(svc *service.Service, mux *http.ServeMux) { mux.Handle("/", newHandler(svc, log)) }
}

func newHandler(svc *service.Service, log *zap.Logger) http.Handler {
	c := &console{service: svc, log: log, base: svc.PublicURL().Path, mux: http.NewServeMux(), renderers: newRenderers()}
	c.mux.HandleFunc("GET /static/{version}/{file}", serveStatic)
	c.signInRoutes()
	c.homeRoutes()
	c.jobListRoutes()
	c.jobRoutes()
	c.jobFormRoutes()
	c.revisionRoutes()
	c.scriptRoutes()
	c.backfillRoutes()
	c.runRoutes()
	c.appRoutes()
	c.calendarRoutes()
	c.alertRoutes()
	c.channelRoutes()
	c.peopleRoutes()
	c.auditRoutes()
	c.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		v := c.visit(w, r)
		_ = v.identify() // a stranger gets the same answer, without the navigation
		v.refusePage(job.Refuse(job.ErrNotFound, "%s", v.say("ui.there_no_page_at")))
	})

	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := c.visit(w, r)
		v.refuseAction(job.Refuse(api.ErrForbidden, "%s", v.say("ui.page_another_site_cannot")))
	}))
	return guard.Handler(c.mux)
}

// page is what a GET shows.
type page struct {
	Template, Title string
	// Live pages keep themselves up to date.
	Live bool
	Data any // for the template
}

type (
	pageFunc   func(*visit) (*page, error) // no page and no error means that it has answered by itself
	actionFunc func(*visit) (outcome, error)
)

// page adds a page for those who have signed in. It is refused at once while there is no leader.
func (c *console) page(pattern string, show pageFunc) {
	c.pageAtAnyTime(pattern, func(v *visit) (*page, error) {
		if err := v.service.Ready(); err != nil {
			return nil, err
		}
		return show(v)
	})
}

func (c *console) pageAtAnyTime(pattern string, show pageFunc) {
	c.openPage(pattern, func(v *visit) (*page, error) {
		if err := v.identify(); err != nil {
			return nil, err
		}
		return show(v)
	})
}

func (c *console) openPage(pattern string, show pageFunc) {
	c.mux.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
		v := c.visit(w, r)
		var cancel context.CancelFunc
		v.ctx, cancel = context.WithTimeout(v.ctx, pageTimeout)
		defer cancel()
		if p, err := show(v); err != nil {
			v.refusePage(err)
		} else if p != nil {
			v.show(http.StatusOK, p)
		}
	})
}

// action adds an action for those who have signed in.
func (c *console) action(pattern string, act actionFunc) {
	c.mux.HandleFunc("POST "+pattern, func(w http.ResponseWriter, r *http.Request) {
		v := c.visit(w, r)
		if err := v.identify(); err != nil {
			v.refuseAction(err)
			return
		}
		_ = http.NewResponseController(w).SetReadDeadline(v.now.Add(2 * time.Minute)) // only a recorder has no deadlines
		v.act(maxFormBytes, act)
	})
}

func (c *console) openAction(pattern string, act actionFunc) {
	c.mux.HandleFunc("POST "+pattern, func(w http.ResponseWriter, r *http.Request) { c.visit(w, r).act(maxStrangerFormBytes, act) })
}
