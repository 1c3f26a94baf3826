package console

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/words"
	"github.com/jetjob/jetjob/subjects/job"
)

func sources(t *testing.T, patterns ...string) (all string) {
	for _, pattern := range patterns {
		files, err := filepath.Glob(pattern)
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range slices.DeleteFunc(files, func(f string) bool { return strings.HasSuffix(f, "_test.go") }) {
			content, err := os.ReadFile(file)
			require.NoError(t, err)
			all += string(content)
		}
	}
	return all
}

func submatches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func unique(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

// Package words tests that Chinese has every message that English has.
func TestEveryMessageThatIsUsedExistsAndTheReverse(t *testing.T) {
	used := submatches(`"(ui\.[\w.]*\w)"`, sources(t, "*.go", "templates/*.html"))
	for _, f := range allJobFields() {
		for _, c := range f.Choices {
			used = append(used, c.Label)
		}
	}
	constants := sources(t, "../../api/*.go", "../../../subjects/job/*.go")
	for topic, kind := range map[string]string{"problem": "Code", "cause": "Cause", "worker": "WorkerState", "channel": "ChannelKind", "delivery": "DeliveryState", "incident": "IncidentState"} {
		for _, value := range submatches(` `+kind+` += "(\w+)"`, constants) {
			used = append(used, "ui."+topic+"."+value)
		}
	}
	state, _ := reflect.TypeFor[api.Replica]().FieldByName("State")
	for value := range strings.SplitSeq(state.Tag.Get("enum"), ",") {
		used = append(used, "ui.replica."+value)
	}
	used = slices.DeleteFunc(used, func(id string) bool { return id == "" || id == "ui.incident.open" })

	have := submatches(`(?m)^(ui\.[\w.]+):`, sources(t, "../words/catalog/ui.zh.yaml"))
	for _, id := range used {
		assert.True(t, slices.Contains(have, id), "%s is missing", id)
	}
	for _, id := range have {
		assert.True(t, slices.Contains(used, id) || strings.HasPrefix(id, "ui.month."), "%s is not used", id)
		args := words.Args{"Count": 2}
		assert.Equal(t, strings.Count(words.English.Say(id, args), "<no value>"), strings.Count(words.Chinese.Say(id, args), "<no value>"), id)
	}
}

func TestTemplatesHaveNoWordsOfTheirOwn(t *testing.T) {
	files, err := fs.Glob(templateFiles, "templates/*.html")
	require.NoError(t, err)
	text := regexp.MustCompile(`(?s){{/\*.*?\*/}}|{{.*?}}`).ReplaceAllString(sources(t, files...), "")
	labels := submatches(`(?:title|placeholder|aria-label|data-confirm)="([^"]*)"`, text)
	text = regexp.MustCompile(`<[^>]*>`).ReplaceAllString(text, " ") + strings.Join(labels, " ")
	assert.Subset(t, []string{"jetjob", "YAML", "true", "false", "jjw"}, submatches(`(\pL{2,})`, text))
}

func TestEveryRouteIsInASection(t *testing.T) {
	firsts := submatches(`c\.(?:page|pageAtAnyTime|action|openAction|openPage)\("/(\w+)`, sources(t, "*.go"))
	require.NotEmpty(t, firsts)
	assert.Subset(t, Sections, firsts)
}

func TestStylesKeepToTheScaleAndAreAllUsed(t *testing.T) {
	styles := regexp.MustCompile(`(?s)/\*.*?\*/`).ReplaceAllString(sources(t, "static/*.css"), "")
	assert.Empty(t, submatches(`(font(?:-size)?: *[\d.]+[^;]*)`, styles), "use a size of base.css")
	assert.ElementsMatch(t, unique(submatches(`(--[\w-]+):`, styles)), unique(submatches(`var\((--[\w-]+)`, styles)))

	others := sources(t, "*.go", "templates/*.html", "static/*.js")
	names := append(submatches(`([\w-]+)`, others), "on-"+string(job.OnFailure))
	for _, status := range job.Statuses {
		names = append(names, string(status))
	}
	for _, name := range unique(submatches(`[.#]([a-z][\w-]*)`, strings.Join(submatches(`([^{}]*){`, styles), " "))) {
		assert.True(t, slices.Contains(names, name), "nothing has the class or the id %s", name)
	}
	for _, name := range submatches(`id="i-(\w+)"`, others) {
		assert.True(t, slices.Contains(job.Statuses, job.Status(name)) || strings.Contains(others, `"`+name+`"`), "the icon %s is not used", name)
	}
}
