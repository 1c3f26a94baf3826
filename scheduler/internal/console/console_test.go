package console

import (
	"encoding"
	"encoding/json"
	"html"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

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

func leaves(t reflect.Type, prefix string) (paths []string) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return []string{prefix[1:]}
	}
	for _, f := range reflect.VisibleFields(t) {
		if !f.Anonymous {
			paths = append(paths, leaves(f.Type, prefix+"."+jsonName(f))...)
		}
	}
	return paths
}

// A field that a form lacked would be erased by every save.
func TestFormsCoverEveryField(t *testing.T) {
	neverStored := form{{Name: "paused"}, {Name: "initial.paused"}, {Name: "initial.note"}, {Name: "initial.scripts"}, {Name: "alerts.no_workers"}, {Name: "alerts.calendar"}}
	for kind, f := range map[reflect.Type]form{
		reflect.TypeFor[job.Spec]():        slices.Concat(allJobFields(), neverStored),
		reflect.TypeFor[job.AppSpec]():     slices.Concat(appForm, appAlertForm),
		reflect.TypeFor[job.Calendar]():    calendarForm,
		reflect.TypeFor[api.ChannelSpec](): channelForm,
	} {
		var names []string
		for _, field := range f {
			if !strings.HasPrefix(field.Name, "_") {
				names = append(names, field.Name)
			}
		}
		missing := slices.DeleteFunc(leaves(kind, ""), func(path string) bool { return slices.Contains(names, path) })
		assert.Empty(t, missing, "add these to the form of %s", kind)
		assert.Subset(t, leaves(kind, ""), names, kind)
	}
}

func TestAFormGivesBackWhatItWasFilledWith(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("a中 ,，=\n\r\"[]{}")), 0, 5, -1)
		spec := job.Spec{
			Command: rapid.SliceOfN(text, 1, 4).Draw(t, "command"), Tags: rapid.SliceOfN(text, 1, 4).Draw(t, "tags"),
			Labels: rapid.MapOfN(text, text, 1, 3).Draw(t, "labels"),
			HTTP:   &job.HTTPCall{Headers: rapid.MapOfN(text, text, 1, 3).Draw(t, "headers"), Expect: []int{200, 404}},
			Params: json.RawMessage(`{"b":1.50,"a":"<>"}`), Retry: &job.Retry{OnLost: new(false)}, Alerts: &job.Alerts{RemindEvery: new(job.Duration)},
			Schedule: &job.Schedule{At: time.Date(2031, 1, 2, 3, 4, 5, 6e6, time.UTC)},
		}
		v := &visit{form: url.Values{}}
		for _, f := range allJobFields().filled(&spec, nil) {
			v.form.Set(f.Name, f.Value)
		}
		var back job.Spec
		require.NoError(t, v.read(allJobFields(), &back))
		require.Equal(t, spec, back)
	})
}

func TestASignInLeadsOnlyToTheConsole(t *testing.T) {
	assert.Equal(t, "/runs?status=failed", ownPath("/runs?status=failed"))
	for _, next := range []string{"", "jobs", "//example.com", "https://example.com", `/\example.com`, "/\t/example.com", "javascript:1"} {
		assert.Equal(t, "/", ownPath(next), next)
	}
}

func TestHighlightingKeepsTheText(t *testing.T) {
	const text = "if [ \"<b>\" ]; then # 注释\r\n\techo $x 'open\n\n&amp;"
	for _, lang := range append(slices.Clone(job.Langs), "yaml", "unknown") {
		for _, limit := range []time.Duration{0, time.Minute} {
			marked := string(highlight(string(lang), text, limit))
			plain := regexp.MustCompile(`</?(div|span)[^>]*>`).ReplaceAllString(strings.ReplaceAll(marked, "</div><div>", "\n"), "")
			assert.Equal(t, text, html.UnescapeString(plain), lang)
			assert.NotContains(t, plain, "<", lang)
			assert.Equal(t, limit > 0 && lang != "unknown", strings.Contains(marked, "<span"), lang)
		}
	}
}

func TestEveryRouteIsInASection(t *testing.T) {
	firsts := submatches(`c\.(?:page|pageAtAnyTime|action|openAction|openPage)\("/(\w+)`, sources(t, "*.go"))
	require.NotEmpty(t, firsts)
	assert.Subset(t, Sections, firsts)
}

func TestAFlowIsDrawnFromLeftToRightWithoutOverlap(t *testing.T) {
	g := drawFlow(api.Flow{
		Steps: []*job.Run{{ID: 1, App: "x", Job: "a"}}, Pending: []string{"x/d", "x/c", "x/b"},
		Edges: []api.Edge{{From: "x/a", To: "x/b"}, {From: "x/a", To: "x/c"}, {From: "x/a", To: "x/d"}, {From: "x/b", To: "x/d"}, {From: "x/d", To: "y/unseen"}},
	}, 1)
	places := map[string][2]int{}
	for _, n := range g.Nodes {
		places[n.Job] = [2]int{n.X / columnPitch, n.Y / rowPitch}
	}
	assert.Equal(t, map[string][2]int{"x/a": {0, 0}, "x/b": {1, 0}, "x/c": {1, 1}, "x/d": {2, 0}}, places)
	assert.Len(t, g.Edges, 4)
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

func unique(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func TestARelativeTimeIsTheNearest(t *testing.T) {
	v := &visit{lang: words.English}
	for d, want := range map[time.Duration]string{
		59 * time.Second: "59 s", time.Minute - time.Millisecond: "1 min", 4*time.Hour - time.Minute: "4 h", 2*day - time.Minute: "2 days", 30*day - time.Minute: "30 days",
	} {
		assert.Equal(t, want, v.roughly(d))
	}
}

func TestAReasonGivesItsTimeOnTheVisitorsClock(t *testing.T) {
	reason := &job.Reason{Code: job.ReasonRetry, Until: time.Date(2031, 1, 2, 3, 4, 5, 0, time.UTC)}
	for _, lang := range []words.Language{words.English, words.Chinese} {
		v := &visit{lang: lang, zone: time.FixedZone("", 8*60*60)}
		assert.Contains(t, v.reason(reason), "2031-01-02 11:04:05")
	}
}
