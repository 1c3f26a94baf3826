package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

// Role is what someone may do in an app. Each includes those before it.
type Role int

// The roles.
const (
	NoRole   Role = iota
	Viewer        // reads
	Operator      // triggers, pauses, cancels, re-runs and drains
	Editor        // decides what runs, with which parameters and where
	Admin         // everything, always in every app
)

var roleNames = []string{"none", "viewer", "operator", "editor", "admin"}

func (r Role) String() string { return roleNames[r] }

// EveryApp stands for all apps in a Grant, those made later included.
const EveryApp = "*"

// Grant is a role in an app. It is written admin, APP:ROLE or *:ROLE.
type Grant struct {
	App  string
	Role Role
}

func (g Grant) String() string {
	if g.Role == Admin {
		return Admin.String()
	}
	return g.App + ":" + g.Role.String()
}

// MarshalText implements encoding.TextMarshaler.
func (g Grant) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (g *Grant) UnmarshalText(text []byte) error {
	if string(text) == Admin.String() {
		*g = Grant{EveryApp, Admin}
		return nil
	}
	app, name, _ := strings.Cut(string(text), ":")
	role := Role(slices.Index(roleNames, name))
	if role < Viewer || role > Editor || app != EveryApp && job.ValidateName(app) != nil {
		return fmt.Errorf("%.80q is not a role: write admin, or APP:viewer, APP:operator or APP:editor, where APP may be *", text)
	}
	*g = Grant{app, role}
	return nil
}

// Roles is all that someone may do.
type Roles []Grant

// In is the highest role in an app. For a name that is no app's, it is the role in every app.
func (r Roles) In(app string) (role Role) {
	for _, g := range r {
		if g.App == app || g.App == EveryApp {
			role = max(role, g.Role)
		}
	}
	return role
}

// Tidy sorts a copy by app, and leaves out each grant that adds nothing.
func (r Roles) Tidy() Roles {
	everywhere := r.In(EveryApp)
	tidy := slices.DeleteFunc(append(Roles{}, r...), func(g Grant) bool {
		return g.Role == NoRole || g.App != EveryApp && g.Role <= everywhere
	})
	slices.SortFunc(tidy, func(a, b Grant) int { return cmp.Or(cmp.Compare(a.App, b.App), cmp.Compare(b.Role, a.Role)) })
	return slices.CompactFunc(tidy, func(a, b Grant) bool { return a.App == b.App })
}

// Within is what both allow.
func (r Roles) Within(limit Roles) Roles {
	both := slices.Concat(r, limit)
	for i, g := range both {
		both[i].Role = min(r.In(g.App), limit.In(g.App))
	}
	return both.Tidy()
}

func (r Roles) String() string {
	words := make([]string, len(r))
	for i, g := range r {
		words[i] = g.String()
	}
	return strings.Join(words, ",")
}
