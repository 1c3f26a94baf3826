package main

import (
	"context"
	"errors"
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type tokenCommands struct {
	Create tokenCreate `cmd:"" help:"Print a new API token. It is shown only this once." example:"jetjob token create deploy --role billing:editor --days 90 > deploy.token"`
	List   tokenList   `cmd:"" help:"List your API tokens or, as an administrator, all." example:"jetjob token list"`
	Revoke tokenRevoke `cmd:"" help:"Revoke an API token on every scheduler." example:"jetjob token revoke 7KQ2M4XWZ3AB"`
}

type tokenCreate struct {
	Name string `arg:"" help:"What it is for: letters, digits, - and _."`
	roleFlag
	Days uint16 `default:"30" help:"How long it lasts, at most 366."`
}

func (t *tokenCreate) Validate() error {
	if t.Days == 0 {
		return errors.New("--days cannot be 0: every token expires")
	}
	return nil
}

func (t *tokenCreate) Run(ctx context.Context, c *client.Client, p *printer) error {
	token, err := c.IssueToken(ctx, api.NewToken{Name: t.Name, Roles: t.Role, Lifetime: job.Duration(time.Duration(t.Days) * 24 * time.Hour)})
	if err != nil {
		return err
	}
	return p.say(token, "%s", token.Secret)
}

type tokenList struct{}

func (*tokenList) Run(ctx context.Context, c *client.Client, p *printer) error {
	tokens, err := c.Tokens(ctx)
	if err != nil {
		return err
	}
	return list(p, tokens, "No API tokens.", []string{"ID", "OWNER", "NAME", "ROLES", "EXPIRES"}, func(t *api.Token) []string {
		return []string{t.ID, t.Owner, t.Name, t.Roles.String(), instant(t.ExpiresAt)}
	})
}

type tokenRevoke struct {
	ID string `arg:"" help:"From the list. It is also the middle part of the token."`
}

func (t *tokenRevoke) Run(ctx context.Context, c *client.Client, p *printer) error {
	if err := c.RevokeToken(ctx, t.ID); err != nil {
		return err
	}
	return p.say(struct{}{}, "token %s revoked", t.ID)
}
