package main

import (
	"context"
	"errors"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
)

type userCommands struct {
	Add      userAdd      `cmd:"" help:"Add a user, and print the one-time link with which they choose a password." example:"jetjob user add mei --role billing:editor --role '*:viewer'"`
	List     userList     `cmd:"" help:"List the users." example:"jetjob user list"`
	Set      userSet      `cmd:"" help:"Replace a user's roles, or disable or enable them." example:"jetjob user set mei --role admin\njetjob user set mei --disabled"`
	Reset    userReset    `cmd:"" help:"Forget a user's password, end their sessions, and print a new link." example:"jetjob user reset mei --token-file data/admin.token"`
	Delete   userDelete   `cmd:"" help:"Delete a user, with their sessions and tokens." example:"jetjob user delete mei"`
	Password userPassword `cmd:"" help:"Change your own password, and end your other sessions." example:"jetjob user password"`
}

type userArgument struct {
	User string `arg:"" help:"The user's name."`
}

type roleFlag struct {
	Role []api.Grant `placeholder:"ROLE" help:"admin, or APP:viewer, APP:operator or APP:editor, where APP may be *."`
}

type userAdd struct {
	userArgument
	roleFlag
}

func (u *userAdd) Run(ctx context.Context, c *client.Client, p *printer) error {
	link, err := c.AddUser(ctx, api.NewUser{Name: u.User, Roles: u.Role})
	if err != nil {
		return err
	}
	return showLink(p, link)
}

func showLink(p *printer, link api.Link) error {
	p.note("Give this link to %s, for a browser or for `jetjob setup`. It works once, until %s.", link.User, instant(link.ExpiresAt))
	return p.say(link, "%s", link.URL)
}

type userList struct{}

func (*userList) Run(ctx context.Context, c *client.Client, p *printer) error {
	users, err := c.Users(ctx)
	if err != nil {
		return err
	}
	return list(p, users, "No users. `jetjob user add` makes them.", []string{"USER", "ROLES", "STATE", "ADDED"}, func(u *api.User) []string {
		state := "active"
		if u.Disabled {
			state = "disabled"
		}
		return []string{u.Name, u.Roles.String(), state, instant(u.CreatedAt)}
	})
}

type userSet struct {
	userArgument
	roleFlag
	Disabled *bool `negatable:"enabled" help:"Refuse the user's sign-ins and tokens."`
}

func (u *userSet) Run(ctx context.Context, c *client.Client, p *printer) error {
	change := api.UserChange{Disabled: u.Disabled}
	if len(u.Role) > 0 {
		change.Roles = new(api.Roles(u.Role))
	}
	if change == (api.UserChange{}) {
		return errors.New("nothing to set: pass --role, --disabled or --enabled")
	}
	user, err := c.ChangeUser(ctx, u.User, change)
	if err != nil {
		return err
	}
	return p.say(user, "user %s updated", user.Name)
}

type userReset struct{ userArgument }

func (u *userReset) Run(ctx context.Context, c *client.Client, p *printer) error {
	link, err := c.ResetUser(ctx, u.User)
	if err != nil {
		return err
	}
	return showLink(p, link)
}

type userDelete struct{ userArgument }

func (u *userDelete) Run(ctx context.Context, c *client.Client, p *printer) error {
	if err := c.DeleteUser(ctx, u.User); err != nil {
		return err
	}
	return p.say(struct{}{}, "user %s deleted", u.User)
}

type userPassword struct{}

func (*userPassword) Run(ctx context.Context, g *grammar, c *client.Client, p *printer) error {
	return g.signIn(g.URL, p, func(*client.Client) (_ api.Session, err error) {
		var change api.PasswordChange
		if change.Old, err = ask(ctx, "Old password", true); err == nil {
			change.New, err = askNewPassword(ctx)
		}
		if err != nil {
			return api.Session{}, err
		}
		return c.ChangePassword(ctx, change)
	})
}
