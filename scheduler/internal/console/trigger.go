package console

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
	"github.com/jetjob/jetjob/subjects/params"
)

// parameter is an input for one property of a handler's parameters.
type parameter struct {
	Name, Type, Help, Value string
	Required                bool
}

// parametersOf gives nil unless the handler takes an object, and the job's own parameters can be shown as one.
func parametersOf(schemas job.ParamSchemas, own json.RawMessage) (all []parameter) {
	var values map[string]json.RawMessage
	if len(schemas.Schemas) == 0 || own != nil && json.Unmarshal(own, &values) != nil {
		return nil
	}
	schema := params.Parse(schemas.Schemas[0])
	if schema == nil {
		return nil
	}
	names := schema.Order
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(schema.Properties))
	}
	for _, name := range names {
		p := parameter{Name: name, Type: "json", Value: string(values[name]), Required: slices.Contains(schema.Required, name)}
		if property := schema.Properties[name]; property != nil {
			p.Help, p.Type = property.Description, typeOf(property)
		}
		if p.Type == "string" {
			p.Value = job.Bare(values[name])
		}
		if strings.ContainsAny(p.Value, "\r\n") { // one line of text could not hold it
			p.Type, p.Value = "json", string(values[name])
		}
		all = append(all, p)
	}
	return all
}

// typeOf is "json" unless the property has one plain type, null aside.
func typeOf(property *params.Schema) string {
	written, _ := json.Marshal(property.Type) // it is only names
	name := strings.NewReplacer(`,"null"`, "", "[", "", "]", "", `"`, "").Replace(string(written))
	if slices.Contains([]string{"string", "integer", "number", "boolean"}, name) {
		return name
	}
	return "json"
}

var triggerForm = form{{Name: "params", Control: source}, {Name: "delay"}, {Name: "workers"}, {Name: "route_key"}, {Name: "key"}}

func triggerJob(v *visit) (outcome, error) {
	head, err := v.jobHead("")
	if err != nil {
		return outcome{}, err
	}
	trigger := job.Trigger{App: head.App, Job: head.Name}
	if err := v.read(triggerForm, &trigger); err != nil {
		return outcome{}, err
	}
	if v.form.Has("_typed") {
		if trigger.Params, err = v.readParameters(head); err != nil {
			return outcome{}, err
		}
	}
	if bytes.Equal(trigger.Params, head.Spec.Params) {
		trigger.Params = nil
	}
	run, err := v.service.Trigger(v.ctx, v.who, trigger, 0)
	if err != nil {
		return outcome{}, err
	}
	return outcome{Go: runPath(run.ID)}, nil
}

// readParameters lays what was changed in the form over the job's own parameters.
func (v *visit) readParameters(head *jobHead) (json.RawMessage, error) {
	if head.Params == nil {
		return nil, job.Refuse(job.ErrConflict, "%s", v.say("ui.handlers_workers_have_changed"))
	}
	values, changed := map[string]json.RawMessage{}, false
	var own map[string]json.RawMessage
	_ = json.Unmarshal(head.Spec.Params, &own) // a job need not have any
	maps.Copy(values, own)
	for _, p := range head.Params {
		name := "params." + p.Name
		text := v.form.Get(name)
		if text == p.Value || !v.form.Has(name) {
			continue
		}
		changed = true
		var value json.RawMessage
		if p.Type == "string" {
			value, _ = json.Marshal(text) // a string can always be encoded
		} else if complaint := v.parse(&field{}, text, &value); complaint != "" && text != "" {
			return nil, v.wrong(name, complaint)
		}
		if values[p.Name] = value; text == "" {
			delete(values, p.Name)
		}
	}
	if !changed {
		return nil, nil
	}
	return json.Marshal(values)
}
