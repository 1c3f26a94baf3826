package console

import (
	"encoding"
	"encoding/json"
	"flag"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

func TestMain(m *testing.M) {
	// A fixed seed keeps runs alike. The command line can still choose another.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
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
