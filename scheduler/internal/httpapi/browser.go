package httpapi

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

// SessionCookie holds the token of a browser's session.
const SessionCookie = "jetjob_session"

const (
	memoCookie   = "jetjob_sso"
	memoLifetime = 10 * time.Minute

	// failureCookie carries the reason to the sign-in page. In the address, any link could write it.
	failureCookie   = "jetjob_sso_failure"
	maxFailureBytes = 1 << 10 // escaped, it still fits a cookie
)

// WantsPage reports whether a browser is asking for something to show.
func WantsPage(r *http.Request) bool {
	return r.Method == http.MethodGet && strings.Contains(r.Header.Get("Accept"), "text/html")
}

// TakeSSOFailure says, once, why this browser's single sign-on has just failed. It is "" if none has.
func TakeSSOFailure(svc *service.Service, w http.ResponseWriter, r *http.Request) string {
	failure, _ := url.QueryUnescape(cookieValue(r, failureCookie)) // what cannot be read is none
	if failure != "" {
		SetCookie(svc, w, failureCookie, "", time.Unix(0, 0))
	}
	return failure
}

// Identify says who makes a request, by its bearer token or else its session cookie. With an
// error, the principal has only its address.
func Identify(svc *service.Service, r *http.Request) (service.Principal, error) {
	token, err := credentialOf(r)
	var who service.Principal
	if err == nil {
		who, err = svc.Authenticate(r.Context(), token)
	}
	who.From = ClientAddress(r, svc.TrustedProxies())
	return who, err
}

var sameOrigin = http.NewCrossOriginProtection()

func credentialOf(r *http.Request) (string, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token), nil
	}
	session := cookieValue(r, SessionCookie)
	if session != "" && sameOrigin.Check(r) != nil {
		return "", job.Refuse(api.ErrForbidden, "a page of another site cannot make changes with your session")
	}
	return session, nil
}

func cookieValue(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// SetCookie sets a cookie that only this scheduler gets, and no script. A time in the past removes it.
func SetCookie(svc *service.Service, w http.ResponseWriter, name, value string, until time.Time) {
	public := svc.PublicURL()
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: value, Path: cmp.Or(public.Path, "/"), Expires: until,
		HttpOnly: true, Secure: public.Scheme == "https", SameSite: http.SameSiteLaxMode,
	})
}

func (s *server) browserRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET "+api.SSOStartPath, s.redirecting("begin-sso", func(w http.ResponseWriter, r *http.Request) (string, error) {
		port, err := strconv.ParseUint(cmp.Or(r.URL.Query().Get("port"), "0"), 10, 16)
		if err != nil {
			return "", &job.FieldError{Field: "port", Message: "must be a number from 1 to 65535"}
		}
		to := auth.Handoff{Port: uint16(port), Challenge: r.URL.Query().Get("challenge")}
		location, memo, err := s.service.BeginSSO(r.Context(), ClientAddress(r, s.service.TrustedProxies()), to)
		if err == nil {
			SetCookie(s.service, w, memoCookie, memo, time.Now().Add(memoLifetime))
		}
		return location, err
	}))
	mux.HandleFunc("GET "+api.SSOCallbackPath, s.redirecting("finish-sso", func(w http.ResponseWriter, r *http.Request) (string, error) {
		SetCookie(s.service, w, memoCookie, "", time.Unix(0, 0))
		location, session, err := s.service.FinishSSO(r.Context(), ClientAddress(r, s.service.TrustedProxies()), cookieValue(r, memoCookie), r.URL.Query())
		if err == nil && session != nil {
			SetCookie(s.service, w, SessionCookie, session.Token, session.ExpiresAt)
		}
		return location, err
	}))
}

func (s *server) redirecting(operation string, step func(http.ResponseWriter, *http.Request) (location string, err error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		location, err := step(w, r)
		if err != nil {
			problem := s.problemOf(operation, err)
			if !WantsPage(r) {
				writeProblem(w, problem)
				return
			}
			SetCookie(s.service, w, failureCookie, url.QueryEscape(job.Cut(problem.Detail, maxFailureBytes)), time.Now().Add(memoLifetime))
			location = s.service.PublicURL().Path + api.SignInPath
		}
		http.Redirect(w, r, location, http.StatusFound)
	}
}
