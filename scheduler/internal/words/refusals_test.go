package words

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/schedule"
	"github.com/jetjob/jetjob/subjects/job"
)

// A refusal that is reworded must not silently lose its translation.
func TestEveryTranslatedRefusalIsStillInTheSource(t *testing.T) {
	var source strings.Builder
	for _, root := range []string{"../..", "../../../subjects"} {
		require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			content, err := os.ReadFile(path)
			source.Write(content)
			return err
		}))
	}
	for _, r := range refusals() {
		assert.Positive(t, strings.Count(source.String(), strings.TrimSuffix(r.format, ": %s")), r.format)
		for _, value := range regexp.MustCompile(`\$(?:{t)?(\d)`).FindAllStringSubmatch(r.chinese, -1) {
			n, _ := strconv.Atoi(value[1])
			assert.LessOrEqual(t, n, r.pattern.NumSubexp(), r.format)
		}
	}
}

func TestRefusalsKeepTheirFacts(t *testing.T) {
	_, err := schedule.Compile(job.Schedule{Cron: "61 * * * *"}, time.Now())
	var fault *job.FieldError
	require.ErrorAs(t, err, &fault)
	assert.Equal(t, `分钟 "61"："61" 在此处无效；请使用 0 到 59`, Chinese.Refusal(fault.Message))
	assert.Equal(t, fault.Message, English.Refusal(fault.Message))
	assert.Equal(t, "任务 a/$1 不存在", Chinese.Refusal("there is no job a/$1"))
	assert.Equal(t, "应用 year 不存在", Chinese.Refusal("there is no app year"))
	assert.Equal(t, "something new", Chinese.Refusal("something new"))
}
