package console

import (
	"errors"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/auth"
)

var (
	rolesField = field{Name: "roles", Label: "ui.roles", Help: "ui.roles_help", Example: "*:viewer, billing:editor", Wide: true}
	userForm   = form{{Name: "name", Label: "ui.user_name", Wide: true, Required: true}, rolesField}
	tokenForm  = form{
		{Name: "name", Label: "ui.name", Help: "ui.what_it_is_for", Example: "deploy", Required: true},
		{Name: "lifetime", Label: "ui.valid_for", Example: "720h"},
		rolesField,
	}
)

// These pages do not wait for a leader, because access must be revocable at any time.
func (c *console) peopleRoutes() {
	c.pageAtAnyTime("/users", func(v *visit) (*page, error) {
		users, err := v.service.Users(v.ctx, v.who)
		return &page{Template: "users", Title: v.say("ui.users"), Live: true, Data: struct {
			Users []api.User
			Form  form
		}{users, userForm}}, err
	})
	c.action("/users", func(v *visit) (outcome, error) {
		var wanted api.NewUser
		if err := v.read(userForm, &wanted); err != nil {
			return outcome{}, err
		}
		return v.showLink(v.service.AddUser(v.ctx, v.who, wanted))
	})
	c.action("/users/reset", func(v *visit) (outcome, error) { return v.showLink(v.service.ResetUser(v.ctx, v.who, v.text("name"))) })
	c.action("/users/change", changeUser)
	c.action("/users/delete", func(v *visit) (outcome, error) {
		return v.done("ui.deleted"), v.service.DeleteUser(v.ctx, v.who, v.text("name"))
	})

	c.pageAtAnyTime("/account", accountPage)
	c.action("/account/password", func(v *visit) (outcome, error) {
		session, err := v.service.ChangePassword(v.ctx, v.who, api.PasswordChange{Old: v.form.Get("old"), New: v.form.Get("new")})
		result, err := v.enter(session, err, "/account")
		result.Notice = v.say("ui.your_password_has_been")
		return result, err
	})
	c.action("/account/tokens", func(v *visit) (outcome, error) {
		var wanted api.NewToken
		if err := v.read(tokenForm, &wanted); err != nil {
			return outcome{}, err
		}
		issued, err := v.service.IssueToken(v.ctx, v.who, wanted)
		if err != nil {
			return outcome{}, err
		}
		return v.fragment("secret", issued.Secret)
	})
	c.action("/account/tokens/revoke", func(v *visit) (outcome, error) {
		return v.done("ui.revoked"), v.service.RevokeToken(v.ctx, v.who, v.text("id"))
	})
}

func (v *visit) showLink(link api.Link, err error) (outcome, error) {
	if err != nil {
		return outcome{}, err
	}
	return v.fragment("setup-link", link)
}

func changeUser(v *visit) (outcome, error) {
	var user api.NewUser
	if err := v.read(userForm, &user); err != nil {
		return outcome{}, err
	}
	change := api.UserChange{Roles: &user.Roles}
	if v.form.Has("disabled") {
		change = api.UserChange{Disabled: new(v.text("disabled") == "true")}
	}
	_, err := v.service.ChangeUser(v.ctx, v.who, user.Name, change)
	return v.done("ui.saved"), err
}

func accountPage(v *visit) (*page, error) {
	tokens, err := v.service.APITokens(v.ctx, v.who)
	if errors.Is(err, api.ErrForbidden) { // one who signed in with an API token
		err = nil
	}
	byToken := strings.Contains(v.caller.Name, "/")
	return &page{Template: "account", Title: v.say("ui.account_and_tokens"), Live: true, Data: struct {
		Caller                api.Caller
		Tokens                []api.Token
		MayIssue, HasPassword bool
		Form                  form
	}{v.caller, tokens, !byToken, !byToken && v.caller.Credential != "" && !strings.HasPrefix(v.caller.Name, auth.SSOPrefix), tokenForm}}, err
}
