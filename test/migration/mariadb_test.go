//go:build unix

package migration

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/test/harness"
)

// mariaDB is a server of the test's own, on loopback.
type mariaDB struct {
	t               *testing.T
	socket, address string
}

func startMariaDB(t *testing.T) *mariaDB {
	server, err := exec.LookPath("mariadbd")
	if err != nil {
		server, err = exec.LookPath("/usr/sbin/mariadbd")
	}
	if err != nil {
		require.NotEqual(t, "true", os.Getenv("CI"), "MariaDB is not installed")
		t.Skip("MariaDB is not installed (Debian: apt-get install mariadb-server)")
	}
	me, err := user.Current()
	require.NoError(t, err)
	dir := t.TempDir()
	m := &mariaDB{t: t, socket: filepath.Join(dir, "s"), address: harness.Address(t)}
	_, port, _ := net.SplitHostPort(m.address)
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(dir, "data"), "--tmpdir=" + dir, "--user=" + me.Username, "--innodb-log-file-size=4M", "--innodb-flush-log-at-trx-commit=0"}
	output(t, exec.CommandContext(t.Context(), "mariadb-install-db", append(common, "--auth-root-authentication-method=normal", "--skip-test-db")...), "")
	cmd := exec.CommandContext(t.Context(), server, append(common, "--socket="+m.socket, "--bind-address=127.0.0.1", "--port="+port, "--skip-name-resolve")...)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it
	harness.Await(t, "MariaDB to start", func() bool { return m.command("mariadb", "-e", "SELECT 1").Run() == nil })
	return m
}

func (m *mariaDB) command(tool string, args ...string) *exec.Cmd {
	return exec.CommandContext(m.t.Context(), tool, append([]string{"--no-defaults", "--socket=" + m.socket, "--user=root", "--default-character-set=utf8mb4"}, args...)...)
}

func (m *mariaDB) run(sql string, args ...string) string {
	stdout, _ := output(m.t, m.command("mariadb", args...), sql)
	return stdout
}

func (m *mariaDB) dump(args ...string) string {
	stdout, _ := output(m.t, m.command("mariadb-dump", args...), "")
	return stdout
}

func TestMariaDB(t *testing.T) {
	t.Parallel()
	m := startMariaDB(t)
	const password = "p@ss/word:1"
	m.run("CREATE USER reader@'127.0.0.1' IDENTIFIED BY '" + password + "'; GRANT SELECT ON xxl_job.* TO reader@'127.0.0.1'")
	live := func(password string) *exec.Cmd {
		cmd := jetjob(t, nil, "import", "xxl-job", zoneFlag, "--dsn", fmt.Sprintf("reader@tcp(%s)/xxl_job", m.address))
		cmd.Env = append(cmd.Env, "JETJOB_DB_PASSWORD="+password)
		return cmd
	}
	for _, version := range versions {
		m.run("CREATE OR REPLACE DATABASE xxl_job; USE xxl_job;\n" + sample(t, version))
		want := importOf(t, sample(t, version))
		got, _ := output(t, live(password), "")
		require.Equal(t, want, got, "read from the server")
		for _, flags := range []string{
			"xxl_job", "--all-databases --routines", "--skip-extended-insert --hex-blob xxl_job", "--compact --replace --skip-quote-names xxl_job",
			"--no-create-info --complete-insert --insert-ignore xxl_job", "--compatible=ansi xxl_job",
			"--single-transaction --ignore-table=xxl_job.xxl_job_log --databases xxl_job",
		} {
			require.Equal(t, want, importOf(t, m.dump(strings.Fields(flags)...)), flags)
		}
		t.Run("the way back to "+version, func(t *testing.T) { theWayBack(t, m, version, want) })
	}
	said, err := live("wrong-secret").CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(said), "Access denied")
	require.NotContains(t, string(said), "wrong-secret")
}

func theWayBack(t *testing.T, m *mariaDB, version, file string) {
	const settled = "SELECT id, job_group, job_desc, executor_route_strategy, executor_block_strategy, misfire_strategy, executor_timeout, " +
		"executor_fail_retry_count, glue_type, IFNULL(glue_source, ''), IFNULL(executor_handler, ''), IFNULL(executor_param, ''), " +
		"IF(trigger_status, schedule_conf, 'stopped') FROM xxl_job_info WHERE id < 1000 ORDER BY id; " +
		"SELECT id, app_name, title, address_type FROM xxl_job_group WHERE app_name <> 'fresh' ORDER BY id"
	before := m.run(settled, "xxl_job")
	s := harness.StartScheduler(t, harness.SchedulerConfig{})
	s.Apply(file, `{app: fresh, name: odd, handler: h, params: "'); \\ \0 \e 🧧", schedule: {cron: "0 9 * * 1", zone: PRC}}`, "{app: fresh, name: local, command: [ls]}")
	s.CLI("job", "resume", "--force", "--tag", "xxl-job-active")
	sql, report := output(t, jetjob(t, s, "export", "--format=xxl-job", "--xxl-job-version="+version, zoneFlag), "")
	require.Contains(t, report, "not commands or HTTP calls")

	for _, start := range []string{"UPDATE xxl_job_info SET trigger_status = 0, job_desc = ''", "DELETE FROM xxl_job_info; DELETE FROM xxl_job_group", "DO 0"} {
		m.run(start+";\n"+sql, "xxl_job")
		require.Equal(t, before, m.run(settled, "xxl_job"), start)
		require.Equal(t, fmt.Sprintf("fresh\t%X\t0 0 9 ? * MON\t1\n", "'); \\ \x00 \x1b 🧧"), m.run(
			"SELECT app_name, HEX(executor_param), schedule_conf, trigger_status FROM xxl_job_info j JOIN xxl_job_group g ON g.id = job_group WHERE j.id > 1000", "-N", "xxl_job"))
	}
	children := map[string]string{"2.4": "3\t11,31\n11\t32\n12\t14,33\n", "3.4": "103\t141,132\n104\t142\n105\t142\n111\t112\n112\t131\n131\t132\n132\t141\n"}
	require.Equal(t, children[version], m.run("SELECT id, child_jobid FROM xxl_job_info WHERE child_jobid <> '' ORDER BY id", "-N", "xxl_job"))
}
