package xxlapi

import (
	"net/http"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
	"github.com/jetjob/jetjob/scheduler/internal/httpapi"
	"github.com/jetjob/jetjob/scheduler/internal/service"
	"github.com/jetjob/jetjob/subjects/job"
)

const loginPage = "/toLogin"

var (
	errSignedOut = job.Refuse(api.ErrUnauthorized, "not logged in: log in, and send the cookie")
	errOtherSite = job.Refuse(api.ErrForbidden, "a page of another site cannot call this")
	sameOrigin   = http.NewCrossOriginProtection()
)

func (s *server) cookieName() string {
	if s.admin.Version < 302 {
		return "XXL_JOB_LOGIN_IDENTITY"
	}
	return "xxl_job_login_token"
}

// fromOtherSite holds a GET to the rules of a POST, since any method makes changes here.
func fromOtherSite(r *http.Request) bool {
	post := *r
	post.Method = http.MethodPost
	return sameOrigin.Check(&post) != nil
}

// identify never takes the session of jetjob's own console, which a browser would send along with any link.
func (s *server) identify(r *http.Request) (service.Principal, error) {
	cookie, err := r.Cookie(s.cookieName())
	switch {
	case fromOtherSite(r):
		return service.Principal{}, errOtherSite
	case err != nil:
		return service.Principal{}, errSignedOut
	}
	who, err := s.service.Authenticate(r.Context(), cookie.Value)
	who.From = httpapi.ClientAddress(r, s.service.TrustedProxies())
	return who, err
}

func (s *server) login(w http.ResponseWriter, r *http.Request) {
	token, err := s.signIn(w, r)
	if err == nil {
		public := s.service.PublicURL()
		http.SetCookie(w, &http.Cookie{
			Name: s.cookieName(), Value: token, Path: public.Path + Prefix,
			HttpOnly: true, Secure: public.Scheme == "https", SameSite: http.SameSiteStrictMode,
		})
	}
	s.answer(w, nil, err)
}

// signIn also takes an API token as the password, which suits a program better: it makes no session.
func (s *server) signIn(w http.ResponseWriter, r *http.Request) (token string, err error) {
	if fromOtherSite(r) {
		return "", errOtherSite
	}
	if err := readForm(w, r); err != nil {
		return "", err
	}
	given := api.SignIn{User: r.Form.Get("userName"), Password: r.Form.Get("password")}
	if token := strings.TrimSpace(given.Password); auth.InDirectory(token) { // one from a file has its line end
		_, err := s.service.Authenticate(r.Context(), token)
		return token, err
	}
	session, err := s.service.SignIn(r.Context(), httpapi.ClientAddress(r, s.service.TrustedProxies()), given)
	return session.Token, err
}
