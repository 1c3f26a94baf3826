package source_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/jetjob/jetjob/scheduler/xxlimport"
	"github.com/jetjob/jetjob/scheduler/xxlimport/source"
)

func sample(t testing.TB) string {
	data, err := os.ReadFile("../testdata/xxl-job-3.4-sample.sql")
	require.NoError(t, err)
	return string(data)
}

func read(t *testing.T, text string) *xxlimport.Database {
	db, err := source.Dump(t.Context(), iotest.OneByteReader(strings.NewReader(text)), "")
	require.NoError(t, err)
	return db
}

func TestADumpReadsTheSameHoweverItWasSaved(t *testing.T) {
	text := sample(t)
	want := read(t, text)
	require.Equal(t, []int{4, 25, 9, 4, 0}, []int{len(want.Apps), len(want.Jobs), len(want.Scripts), len(want.Users), len(want.Doubts)})
	require.Equal(t, "Write-Output \"share: \\\\files.example.com\\reports $($args[0])\"\nexit 0\n", want.Jobs[19].GlueSource)

	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(w, text)
	require.NoError(t, w.Close())
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for name, form := range map[string]string{
		"gzip": zipped.String(), "UTF-16": wide, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":          strings.ReplaceAll(text, "\n", "\r"),
		"one line":    strings.ReplaceAll(text, "),\n(", "),("),
		"upper case":  strings.ReplaceAll(text, "`xxl_job_info`", "`XXL_JOB_INFO`"),
		"3.5":         strings.NewReplacer("`job_desc`", "`name`", "`title`", "`name`").Replace(text),
		"a procedure": text + "\nDELIMITER ;;\nCREATE PROCEDURE p() BEGIN SELECT 1; INSERT INTO xxl_job_info VALUES (1); END ;;\nDELIMITER ;\n",
	} {
		assert.Equal(t, want, read(t, form), name)
	}
}

const navicat = `/*
 Navicat Premium Data Transfer
 Source Server : it's ours
*/
SET NAMES utf8mb4;
# version 2.1
CREATE TABLE xxl_job_group (id int, app_name varchar(64) COMMENT 'a, (b', ` + "`order`" + ` int, PRIMARY KEY (id) USING BTREE) ENGINE = InnoDB;
BEGIN;
INSERT INTO xxl_job_group VALUES (1, 'a', -1);
INSERT INTO xxl_job_info (job_cron, id, job_group, glue_type, executor_handler, executor_param, job_desc, add_time, executor_timeout)
  VALUES ('0 0 9 * * ?', '7', 1, 'BEAN', _utf8mb4'h', 0x41c3a9, 'it''s', now(), 'soon');
COMMIT;`

func TestColumnsAreReadByName(t *testing.T) {
	require.Equal(t, []xxlimport.Job{{
		ID: 7, App: 1, Title: "it's", ScheduleType: "CRON", ScheduleConf: "0 0 9 * * ?", GlueType: "BEAN", Handler: "h", Param: "Aé",
		Fault: `its executor_timeout is "soon", which is no whole number`,
	}}, read(t, navicat).Jobs)
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	text := sample(t)
	for want, input := range map[string]string{
		"no table xxl_job_info":  "id,name\n1,it's\n",
		"--complete-insert":      "INSERT INTO xxl_job_info VALUES (1);",
		"line 102: the text is":  strings.Replace(text, "运单", "\xd4\xcb", 1),
		"7 values for 6 columns": strings.Replace(text, "(6,'Notify", "(6,6,'Notify", 1),
		"--database":             text + strings.Replace(text, "USE `xxl_job`", "USE staging", 1),
	} {
		_, err := source.Dump(t.Context(), strings.NewReader(input), "")
		assert.ErrorContains(t, err, want)
	}
}

func TestADumpThatIsCutShortNeverPassesInSilence(t *testing.T) {
	text := sample(t)
	for end := 0; end < strings.Index(text, "-- Dump completed"); end += 37 {
		if db, err := source.Dump(t.Context(), strings.NewReader(text[:end]), ""); err == nil {
			require.Contains(t, strings.Join(db.Doubts, ""), "CUT SHORT", end)
		}
	}
}

// withLog puts a log table of about so many megabytes in front of the sample.
func withLog(t testing.TB, megabytes int) io.Reader {
	row := `(4300000002,1,103,'http://h:9999/','settle','',NULL,2,'2026-12-30 09:52:07',200,'sent<br><span style=\"color:gray;\">code: 200</span>',500,'near \'x\');\nINSERT',2),`
	chunk := strings.Repeat(row, 1_000_000/len(row))
	parts := []io.Reader{strings.NewReader("INSERT INTO xxl_job_log VALUES ")}
	for range megabytes {
		parts = append(parts, strings.NewReader(chunk))
	}
	return io.MultiReader(slices.Concat(parts, []io.Reader{strings.NewReader("(1);\n" + sample(t))})...)
}

func TestALogTableTakesNoMemory(t *testing.T) {
	input := withLog(t, 32)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	db, err := source.Dump(t.Context(), input, "")
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	require.Len(t, db.Jobs, 25)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2<<20))
}

func BenchmarkALogTable(b *testing.B) {
	b.SetBytes(200e6)
	for b.Loop() {
		_, err := source.Dump(b.Context(), withLog(b, 200), "")
		require.NoError(b, err)
	}
}

func TestABadDSNIsNotQuoted(t *testing.T) {
	for _, dsn := range []string{"me:hunter2", "me:hunter2/xxl_job", "me:hunter2@/x?timeout=hunter2", "mysql://me:hunter2@"} {
		_, err := source.Server{DSN: dsn}.Read(t.Context())
		require.EqualError(t, err, "the DSN is not of the form USER@tcp(HOST:PORT)/DATABASE")
	}
}
