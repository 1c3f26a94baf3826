package httpapi

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"jobs":[{"app":"a","name":"b","timeout":"1h","params":{"a":"\",["}}]}`, `{"roles":["admin","*:viewer"]}`, `"\`, "]]", "\ufeff{}"} {
		f.Add(seed)
	}
	commas := strings.Repeat(",", api.MaxBatchLength)
	f.Fuzz(func(t *testing.T, body string) {
		for _, err := range []error{decode([]byte(body), new(api.Apply)), decode([]byte(body), new(api.NewToken)), checkWidth([]byte(body + commas))} {
			if err != nil {
				require.ErrorIs(t, err, job.ErrInvalid)
			}
		}
	})
}

func FuzzClientAddress(f *testing.F) {
	for _, seed := range []string{"", "10.0.0.2", "192.0.2.9, unknown", "[2001:db8::1]:443,,"} {
		f.Add(seed)
	}
	trusted := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/24")}
	f.Fuzz(func(t *testing.T, forged string) {
		from := func(peer string, forwarded ...string) string {
			return ClientAddress(&http.Request{RemoteAddr: peer + ":1", Header: http.Header{"X-Forwarded-For": forwarded}}, trusted).String()
		}
		require.Equal(t, "192.0.2.1", from("192.0.2.1", forged))
		require.Equal(t, "192.0.2.1", from("10.0.0.1", forged, "192.0.2.1, 10.0.0.7"))
		require.NotEqual(t, "invalid IP", from("10.0.0.1", forged))
	})
}
