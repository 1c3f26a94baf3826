package jobfile

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/jetjob/jetjob/subjects/job"
)

// fields are the names that one struct of a job has in a file.
type fields struct {
	names   []string
	indexes map[string]int
	nested  []string // the paths of the fields one level down, such as "schedule.cron"
}

// fieldsOf has every struct that a document can hold.
var fieldsOf = func() map[reflect.Type]*fields {
	all := map[reflect.Type]*fields{}
	for _, root := range []any{job.Spec{}, job.PastScript{}, job.Calendar{}, job.AppDocument{}} {
		collectFields(reflect.TypeOf(root), all)
	}
	return all
}()

func collectFields(t reflect.Type, all map[reflect.Type]*fields) *fields {
	f := &fields{indexes: map[string]int{}}
	all[t] = f
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		f.names = append(f.names, name)
		f.indexes[name] = field.Index[0]
		if field.Type.Kind() == reflect.Pointer && field.Type.Elem().Kind() == reflect.Struct {
			for _, innerName := range collectFields(field.Type.Elem(), all).names {
				f.nested = append(f.nested, name+"."+innerName)
			}
		}
	}
	return f
}

// suggest says what to write in place of an unknown name.
func (f *fields) suggest(unknown string) string {
	unknown = strings.ToLower(fmt.Sprintf("%.40s", unknown))
	for _, path := range f.nested {
		if parent, name, _ := strings.Cut(path, "."); unknown == name || unknown == path {
			return fmt.Sprintf("%s belongs inside %s, as in %[2]s: {%[1]s: ...}", name, parent)
		}
	}
	nearest, least := "", len(unknown)/2+1
	for _, name := range f.names {
		if distance := levenshtein.ComputeDistance(unknown, name); distance < least {
			nearest, least = name, distance
		}
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %s?", nearest)
	}
	return "the fields here are " + strings.Join(f.names, ", ")
}
