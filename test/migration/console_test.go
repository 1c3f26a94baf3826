//go:build unix

package migration

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/test/harness"
)

// caller is a program that was written for XXL-JOB's console.
type caller struct {
	t    *testing.T
	s    *harness.Scheduler
	http *http.Client
	site string
}

func startConsole(t *testing.T, version string) *caller {
	t.Parallel()
	s := harness.StartScheduler(t, harness.SchedulerConfig{Flags: []string{"--xxl-job-api=" + version, "--xxl-job-zone=Asia/Shanghai"}})
	s.Apply(importOf(t, sample(t, "3.4")))
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return &caller{t: t, s: s, http: &http.Client{Jar: jar, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
}

// post gives the status and the body.
func (c *caller) post(path, form string) string {
	r, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, c.s.URL+"/xxl-job-admin"+path, strings.NewReader(form))
	require.NoError(c.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.Header.Set("Sec-Fetch-Site", c.site)
	response, err := c.http.Do(r)
	require.NoError(c.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

// ok gives the payload, if that is text.
func (c *caller) ok(path, form string) string {
	c.t.Helper()
	answer := c.post(path, form)
	require.Contains(c.t, answer, `200 {"code":200,`)
	var reply struct{ Data string }
	require.NoError(c.t, json.Unmarshal([]byte(answer[4:]), &reply))
	return reply.Data
}

func (c *caller) token(roles ...api.Grant) string {
	token, err := c.s.Client.IssueToken(c.t.Context(), api.NewToken{Name: roles[0].Role.String(), Roles: roles})
	require.NoError(c.t, err)
	return url.QueryEscape(token.Secret + "\n")
}

const jobForm = "jobGroup=3&jobDesc=nightly&author=ops&scheduleType=CRON&misfireStrategy=DO_NOTHING&executorRouteStrategy=FIRST" +
	"&executorBlockStrategy=DISCARD_LATER&glueType=BEAN&executorHandler=sync&executorParam=all&scheduleConf=0+0+2+*+*+?"

func TestAProgramForVersion2ManagesAJob(t *testing.T) {
	c := startConsole(t, "2.4")
	require.Contains(t, c.post("/jobinfo/start", "id=111"), "302 ")
	link, err := c.s.Client.AddUser(t.Context(), api.NewUser{Name: "crm", Roles: api.Roles{{App: "crm-sync", Role: api.Editor}}})
	require.NoError(t, err)
	_, secret, _ := strings.Cut(link.URL, "#")
	_, err = c.s.Client.Setup(t.Context(), api.Setup{Secret: secret, Password: "correct horse battery"})
	require.NoError(t, err)
	require.Contains(t, c.post("/login", "userName=crm&password=wrong"), `200 {"code":500,`)
	c.ok("/login", "userName=crm&password=correct+horse+battery")

	require.Contains(t, c.post("/jobinfo/add", jobForm+"+1999"), "no time left")
	id := c.ok("/jobinfo/add", jobForm+"&childJobId=112")
	number, _ := strconv.Atoi(id)
	added := jobsByID(t, c.s)[number]
	require.True(t, added.Paused)
	require.Equal(t, job.Schedule{Cron: "0 0 2 * * ?", Zone: "Asia/Shanghai"}, *added.Spec.Schedule)
	require.Equal(t, []string{"crm-sync/job-111", "crm-sync/" + added.Name}, jobsByID(t, c.s)[112].Spec.After.Jobs)

	added.Spec.Priority = 5
	c.s.Put(added.Spec)
	c.ok("/jobinfo/start", "id="+id)
	c.ok("/jobinfo/update", "id="+id+"&executorTimeout=60&childJobId=116&"+jobForm)
	jobs := jobsByID(t, c.s)
	require.Equal(t, "5 1m false", fmt.Sprint(jobs[number].Spec.Priority, jobs[number].Spec.Timeout, jobs[number].Paused))
	require.Equal(t, []string{"crm-sync/job-111"}, jobs[112].Spec.After.Jobs)
	page := c.post("/jobinfo/pageList", "jobGroup=0&triggerStatus=-1&length=1")
	require.Contains(t, page, `{"recordsTotal":7,"recordsFiltered":7,"data":[{"id":`+id+`,"jobGroup":3,"jobDesc":"nightly"`)
	require.Regexp(t, `"childJobId":"116".*"triggerStatus":1`, page)

	c.ok("/jobinfo/trigger", "id="+id+"&executorParam=one&addressList=")
	require.JSONEq(t, `"one"`, string(c.s.Run(c.s.Runs(job.RunFilter{App: "crm-sync", Job: added.Name})[0].ID).Params))
	c.ok("/jobinfo/stop", "id="+id)
	require.True(t, jobsByID(t, c.s)[number].Paused)
	c.ok("/jobinfo/remove", "id="+id)
	c.ok("/jobinfo/remove", "id=101")
	require.Len(t, jobsByID(t, c.s), 25, "the job of another app stays")

	require.Contains(t, c.post("/jobinfo/start", "id=101"), "no job that you may see")
	require.Contains(t, c.post("/jobgroup/save", "appname=more&title=More"), "for administrators")
	trail, err := client.Collect(c.s.Client.Audit(t.Context(), job.AuditFilter{Who: "crm", Action: "job.delete"}))
	require.NoError(t, err)
	require.Len(t, trail, 1)
	c.site = "cross-site"
	require.Contains(t, c.post("/jobinfo/start", "id=111"), "another site")
}

func TestAProgramForVersion3HasItsOwnPathsAndReplies(t *testing.T) {
	c := startConsole(t, "3.4")
	require.Contains(t, c.post("/jobinfo/start", "ids[]=111"), `200 {"code":500,`)
	c.ok("/auth/doLogin", "userName=x&password="+c.token(api.Grant{App: api.EveryApp, Role: api.Admin}))
	c.ok("/jobgroup/insert", "appname=new.app&title=New&addressType=1&addressList=http://a.example.com:9999/")
	require.Regexp(t, `"data":\{"data":\[\{"id":\d+,"appname":"new.app".*"registryList":\["http://a.example.com:9999"\].*"total":1,.*"success":true`,
		c.post("/jobgroup/pageList", "appname=NEW&title=&offset=0&pagesize=10"))
	c.ok("/jobinfo/delete", "ids[]="+c.ok("/jobinfo/insert", jobForm))
	require.Contains(t, c.post("/jobinfo/start", "ids[]=111&ids[]=113"), "once")
	require.Contains(t, c.post("/jobinfo/start", "ids[]=112"), "no schedule")

	c.ok("/auth/doLogin", "userName=x&password="+c.token(api.Grant{App: api.EveryApp, Role: api.Viewer}))
	for _, path := range []string{"insert", "update", "delete", "start", "stop", "trigger"} {
		require.Contains(t, c.post("/jobinfo/"+path, "id=111&"+jobForm), "this needs the role", path)
	}
}

func TestTheEndpointsAreOffByDefault(t *testing.T) {
	t.Parallel()
	c := &caller{t: t, s: harness.StartScheduler(t, harness.SchedulerConfig{}), http: http.DefaultClient}
	require.Contains(t, c.post("/login", "userName=x&password=y"), "404 ")
}
