package httpapi_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler"
	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/xxlimport"
)

func TestARevocationReachesARequestWhoseBodyComesLate(t *testing.T) {
	t.Parallel()
	s := start(t, scheduler.Config{XXLJob: xxlimport.Admin{Version: 304, Zone: "UTC"}})
	for _, c := range []struct{ path, credential, body string }{
		{api.Prefix + "/apps", "Authorization: Bearer ", `{"name":"late"}`},
		{"/xxl-job-admin/jobgroup/insert", "Cookie: xxl_job_login_token=", "appname=late&title=late"},
	} {
		token := must(s.IssueToken(s.ctx, api.NewToken{Name: "test", Roles: roles(t, "admin")}))(t)
		conn := must(new(net.Dialer).DialContext(s.ctx, "tcp", strings.TrimPrefix(s.URL, "http://")))(t)
		t.Cleanup(func() { _ = conn.Close() })
		answers := bufio.NewReader(conn)
		say := func(text string) string {
			must(io.WriteString(conn, text))(t)
			response, err := http.ReadResponse(answers, nil)
			require.NoError(t, err)
			defer response.Body.Close()
			return response.Status + string(must(io.ReadAll(response.Body))(t))
		}
		// The scheduler asks for the body once it has accepted the credential.
		require.Equal(t, "100 Continue", say(fmt.Sprintf(
			"POST %s HTTP/1.1\r\nHost: jetjob\r\n%s%s\r\nExpect: 100-continue\r\nContent-Type: application/x-www-form-urlencoded\r\nContent-Length: %d\r\n\r\n",
			c.path, c.credential, token.Secret, len(c.body))))
		require.NoError(t, s.RevokeToken(s.ctx, token.ID))
		assert.Contains(t, say(c.body), "has been revoked", c.path)
	}
	assert.Empty(t, must(s.Apps(s.ctx))(t))
}
