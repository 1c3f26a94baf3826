package words

import (
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/subjects/job"
)

func ids(t *testing.T, language Language) []string {
	files, err := fs.Glob(catalog, "catalog/*."+string(language)+".yaml")
	require.NoError(t, err)
	messages := map[string]any{}
	for _, file := range files {
		data, err := catalog.ReadFile(file)
		require.NoError(t, err)
		require.NoError(t, yaml.Unmarshal(data, &messages))
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(messages)), func(id string) bool { return strings.HasPrefix(id, "reason.") })
}

func TestEveryMessageIsInBothLanguages(t *testing.T) {
	require.NotEmpty(t, ids(t, English))
	assert.Equal(t, ids(t, English), ids(t, Chinese))
}

func TestEveryStatusIsTranslated(t *testing.T) {
	for _, status := range job.Statuses {
		assert.Equal(t, strings.ReplaceAll(string(status), "_", " "), English.Status(status))
		assert.True(t, isChinese(Chinese.Status(status)), status)
	}
}

// The codes are read from the source, so that a new one cannot be forgotten here too.
func TestEveryReasonIsTranslatedWithItsFacts(t *testing.T) {
	files, err := filepath.Glob("../../../subjects/job/*.go")
	require.NoError(t, err)
	var source []byte
	for _, file := range files {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		source = append(source, content...)
	}
	codes := regexp.MustCompile(`ReasonCode = "(\w+)"`).FindAllSubmatch(source, -1)
	require.Greater(t, len(codes), 20)
	for _, code := range codes {
		reason := &job.Reason{Code: job.ReasonCode(code[1]), Run: 4711, By: "alice", Text: "文本<b>", Names: []string{"eu-1"}}
		english, chinese := English.Reason(reason), Chinese.Reason(reason)
		assert.True(t, isChinese(chinese), "%s has no translation", code[1])
		for _, fact := range []string{"4711", "alice", "文本<b>", "eu-1", "0001-01-01"} {
			assert.Equal(t, strings.Contains(english, fact), strings.Contains(chinese, fact), "%s in %q and %q", fact, english, chinese)
		}
	}
	assert.Equal(t, "分片 1、3：执行器已关闭", Chinese.Reason(&job.Reason{Code: job.ReasonShutdown, Shards: []int{1, 3}}))
	assert.Empty(t, Chinese.Reason(nil))
}

func TestTheLanguageIsTheChosenOneOrElseTheBrowsers(t *testing.T) {
	of := func(chosen, accepted string) Language {
		return LanguageOf(&http.Request{Header: http.Header{"Cookie": {Cookie + "=" + chosen}, "Accept-Language": {accepted}}})
	}
	assert.Equal(t, Chinese, of("", "de, zh-TW;q=0.9, en;q=0.8"))
	assert.Equal(t, English, of("en", "zh-CN"))
	assert.Equal(t, English, of("xx", "@@"))
}
