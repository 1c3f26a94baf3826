package xxlimport

import (
	"strconv"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
)

// Account is a user to add, and what differs for them.
type Account struct {
	Line
	Roles api.Roles `json:"roles"`
}

// Accounts makes XXL-JOB's administrators administrators, and its other users editors of their apps.
func Accounts(db *Database) []Account {
	_, _, names := convertApps(db.Apps)
	accounts := make([]Account, len(db.Users))
	for i, user := range db.Users {
		a := &accounts[i]
		a.Line = Line{ID: user.ID, Name: strings.ToLower(strings.TrimSpace(user.Name)), Verdict: Same}
		if a.Name != user.Name {
			a.change("the name was %q", user.Name)
		}
		if user.Admin {
			a.Roles = api.Roles{{App: api.EveryApp, Role: api.Admin}}
			continue
		}
		for _, item := range Items(user.Apps) {
			if id, err := strconv.Atoi(item); err == nil && names[id] != "" {
				a.Roles = append(a.Roles, api.Grant{App: names[id], Role: api.Editor})
			} else {
				a.change("app %.20q of their permissions does not exist", item)
			}
		}
		a.Roles = a.Roles.Tidy()
	}
	return accounts
}
