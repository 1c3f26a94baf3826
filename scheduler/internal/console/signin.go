package console

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/httpapi"
	"github.com/jetjob/jetjob/scheduler/internal/words"
	"github.com/jetjob/jetjob/subjects/job"
)

// nextCookie remembers the wanted page while the browser is at the provider of single sign-on.
const nextCookie = "jetjob_next"

var longAgo = time.Unix(0, 0)

func (c *console) signInRoutes() {
	c.openPage(api.SignInPath, signInPage)
	c.openAction(api.SignInPath, signIn)
	c.openPage(api.SignInPath+"/sso", beginSSO)
	c.openPage(api.SetupPath, func(v *visit) (*page, error) {
		return &page{Template: "setup", Title: v.say("ui.choose_a_password"), Data: api.MinPasswordLength}, nil
	})
	c.openAction(api.SetupPath, setUp)
	c.openAction("/preferences", setPreferences)
	c.action("/signout", signOut)
}

// ownPath keeps a sign-in from leading to another site.
func ownPath(next string) string {
	u, err := url.Parse(next)
	if err != nil || u.Scheme != "" || !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.Contains(u.Path, `\`) {
		return "/"
	}
	return u.RequestURI()
}

func signInPage(v *visit) (*page, error) {
	next, failure := v.text("next"), httpapi.TakeSSOFailure(v.service, v.w, v.r)
	if failure != "" {
		next = v.takeNext()
	}
	return &page{Template: "signin", Title: v.say("ui.sign_in"), Data: struct {
		Next, Failure string
		SSO           bool
	}{ownPath(next), failure, v.service.SignInMethods().SSOURL != ""}}, nil
}

func signIn(v *visit) (_ outcome, err error) {
	session := api.Session{Token: v.text("token")}
	if v.form.Has("token") {
		if _, err = v.service.Authenticate(v.ctx, session.Token); errors.Is(err, api.ErrUnauthorized) {
			err = v.wrong("token", "ui.token_wrong_has_expired")
		}
	} else if session, err = v.service.SignIn(v.ctx, v.who.From, api.SignIn{User: v.text("user"), Password: v.form.Get("password")}); errors.Is(err, api.ErrUnauthorized) {
		err = v.wrong("password", "ui.name_or_password_wrong")
	}
	return v.enter(session, err, ownPath(v.text("next")))
}

func (v *visit) enter(session api.Session, err error, path string) (outcome, error) {
	if err == nil {
		httpapi.SetCookie(v.service, v.w, httpapi.SessionCookie, session.Token, session.ExpiresAt)
	}
	return outcome{Go: path}, err
}

func beginSSO(v *visit) (*page, error) {
	httpapi.SetCookie(v.service, v.w, nextCookie, url.QueryEscape(ownPath(v.text("next"))), v.now.Add(10*time.Minute))
	v.redirect(api.SSOStartPath)
	return nil, nil
}

// takeNext gives, once, the page that was wanted before single sign-on.
func (v *visit) takeNext() string {
	next, _ := url.QueryUnescape(v.cookie(nextCookie))
	if next != "" {
		httpapi.SetCookie(v.service, v.w, nextCookie, "", longAgo)
	}
	return next
}

// resumeAfterSSO reports whether it has sent the browser on to the page that it first wanted.
func (v *visit) resumeAfterSSO() bool {
	next := v.takeNext()
	if next != "" {
		v.redirect(ownPath(next))
	}
	return next != ""
}

func setUp(v *visit) (outcome, error) {
	session, err := v.service.Setup(v.ctx, v.who.From, api.Setup{Secret: v.text("secret"), User: v.text("user"), Password: v.form.Get("password")})
	if errors.Is(err, api.ErrUnauthorized) {
		err = job.Refuse(job.ErrConflict, "%s", v.say("ui.link_has_been_used"))
	}
	return v.enter(session, err, "/")
}

func signOut(v *visit) (outcome, error) {
	// A token is not ended by a sign-out. The browser only forgets it.
	if err := v.service.SignOut(v.ctx, v.who); err != nil && !errors.Is(err, job.ErrConflict) {
		return outcome{}, err
	}
	httpapi.SetCookie(v.service, v.w, httpapi.SessionCookie, "", longAgo)
	return outcome{Go: api.SignInPath}, nil
}

func setPreferences(v *visit) (outcome, error) {
	for field, cookie := range map[string]string{"language": words.Cookie, "theme": themeCookie} {
		if v.form.Has(field) {
			httpapi.SetCookie(v.service, v.w, cookie, url.QueryEscape(job.Cut(v.text(field), 32)), v.now.Add(365*day))
		}
	}
	return outcome{}, nil
}
