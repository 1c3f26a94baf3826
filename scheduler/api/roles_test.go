package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
)

func FuzzRoles(f *testing.F) {
	f.Add("admin", "a:editor *:viewer")
	f.Add("a:viewer a:editor b:operator", "*:operator")
	f.Add("a:admin :viewer a:none", "a.>:editor")
	f.Fuzz(func(t *testing.T, first, second string) {
		parse := func(text string) (roles api.Roles) {
			for word := range strings.FieldsSeq(text) {
				var grant api.Grant
				if grant.UnmarshalText([]byte(word)) == nil {
					require.Equal(t, word, grant.String())
					roles = append(roles, grant)
				}
			}
			return roles
		}
		a, b := parse(first), parse(second)
		for _, app := range []string{"a", "b", "", api.EveryApp} {
			require.Equal(t, a.In(app), a.Tidy().In(app))
			require.Equal(t, min(a.In(app), b.In(app)), a.Within(b).In(app))
		}
	})
}
