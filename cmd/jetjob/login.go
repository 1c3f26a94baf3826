package main

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jetjob/jetjob/cmd/internal/program"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
)

type login struct {
	Address string `arg:"" optional:"" name:"url" help:"The scheduler. The default is that of --url, or of the last login."`
	User    string `help:"Sign in with this name and a password, even if there is single sign-on."`
}

func (l *login) Run(ctx context.Context, g *grammar, p *printer) error {
	return g.signIn(cmp.Or(l.Address, g.URL), p, func(c *client.Client) (api.Session, error) {
		user := l.User
		methods, err := c.SignInMethods(ctx)
		if err == nil && user == "" {
			if methods.SSOURL != "" {
				return signInByBrowser(ctx, c, p, methods.SSOURL)
			}
			user, err = ask(ctx, "User name", false)
		}
		if err != nil {
			return api.Session{}, err
		}
		password, err := ask(ctx, "Password", true)
		if err != nil {
			return api.Session{}, err
		}
		return c.SignIn(ctx, user, password)
	})
}

// signIn keeps the session that start gets from a scheduler.
func (g *grammar) signIn(address string, p *printer, start func(*client.Client) (api.Session, error)) error {
	saved, err := g.readLogins()
	if err != nil {
		return err
	}
	address = cmp.Or(address, saved.Current, client.DefaultURL)
	c, err := g.connect(address, "")
	if err != nil {
		return err
	}
	session, err := start(c)
	if errors.Is(err, client.ErrUnauthorized) {
		return errors.New(err.Error()) // it is not about a token
	}
	if err != nil {
		return err
	}
	if err := saved.keep(address, session.Token); err != nil {
		return err
	}
	if token, _ := program.Token(g.TokenFile, tokenVariable); token != "" {
		p.note("Unset %s and --token-file, or commands will use that token instead.", tokenVariable)
	}
	return p.say(signedIn{session.User, session.ExpiresAt}, "signed in as %s until %s", session.User, instant(session.ExpiresAt))
}

type signedIn struct {
	User      string    `json:"user"`
	ExpiresAt time.Time `json:"expires_at"`
}

type setup struct {
	File string `arg:"" optional:"" help:"A file that holds the link, such as setup.link in the data folder. Left out, it asks for the link."`
	User string `help:"The name of the first administrator. Other links know their user."`
}

func (s *setup) Run(ctx context.Context, g *grammar, p *printer) error {
	link, err := s.link(ctx)
	if err != nil {
		return err
	}
	address, secret, ok := strings.Cut(strings.TrimSpace(link), api.SetupPath+"#")
	if !ok {
		return errors.New("that is not a one-time link: it has " + api.SetupPath + "# in it")
	}
	return g.signIn(cmp.Or(g.URL, address), p, func(c *client.Client) (api.Session, error) {
		password, err := askNewPassword(ctx)
		if err != nil {
			return api.Session{}, err
		}
		return c.Setup(ctx, api.Setup{Secret: secret, User: s.User, Password: password})
	})
}

func (s *setup) link(ctx context.Context) (string, error) {
	switch {
	case s.File == "":
		return ask(ctx, "Link", true)
	case strings.Contains(s.File, api.SetupPath+"#"):
		return "", errors.New("other users can read a command line: run `jetjob setup` alone, and paste the link when it asks")
	}
	return program.Secret("the link", s.File, "")
}

type logout struct{}

func (*logout) Run(ctx context.Context, g *grammar, p *printer) error {
	saved, err := g.readLogins()
	if err != nil {
		return err
	}
	address := cmp.Or(g.URL, saved.Current)
	if saved.session(address) == "" {
		return errors.New("you are not signed in")
	}
	c, err := g.connect(address, saved.session(address))
	if err == nil {
		err = c.SignOut(ctx)
	}
	if err != nil && !errors.Is(err, client.ErrUnauthorized) {
		return err
	}
	return cmp.Or(saved.keep(address, ""), p.say(struct{}{}, "signed out"))
}

type whoami struct{}

func (*whoami) Run(ctx context.Context, c *client.Client, p *printer) error {
	me, err := c.Caller(ctx)
	if err != nil {
		return err
	}
	return p.show(me, func() {
		p.fields([][]string{{"Name", me.Name}, {"Roles", cmp.Or(me.Roles.String(), "none")}, {"Until", instant(me.ExpiresAt)}})
	})
}
