package console

import (
	"cmp"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/internal/words"
	"github.com/jetjob/jetjob/subjects/job"
)

var silenceForm = form{
	{Name: "app", Label: "ui.app", Help: "ui.left_empty_every_app"},
	{Name: "job", Label: "ui.job", Help: "ui.left_empty_whole_app"},
	{Name: "for", Label: "ui.for", Example: "1h", Required: true},
	{Name: "note", Label: "ui.note"},
}

func (c *console) alertRoutes() {
	c.page("/alerts", func(v *visit) (*page, error) {
		filter := api.IncidentFilter{All: v.text("show") == "all", Before: v.number("cursor"), Limit: pageLength}
		incidents, incidentsErr := v.service.Incidents(v.ctx, v.who, filter)
		silences, silencesErr := v.service.Silences(v.ctx, v.who)
		return &page{Template: "alerts", Title: v.say("ui.alerts"), Live: true, Data: struct {
			Incidents api.List[api.Incident]
			Silences  []api.Silence
			Form      form
		}{incidents, silences, silenceForm}}, cmp.Or(incidentsErr, silencesErr)
	})
	c.action("/alerts/acknowledge", func(v *visit) (outcome, error) {
		_, err := v.service.Acknowledge(v.ctx, v.who, v.number("id"))
		return v.done("ui.acknowledged"), err
	})
	c.action("/alerts/silences", func(v *visit) (outcome, error) {
		var wanted api.SilenceRequest
		err := v.read(silenceForm, &wanted)
		if err == nil {
			_, err = v.service.Silence(v.ctx, v.who, wanted)
		}
		return v.done("ui.silenced"), err
	})
	c.action("/alerts/silences/end", func(v *visit) (outcome, error) {
		return v.done("ui.the_silence_has_ended"), v.service.EndSilence(v.ctx, v.who, v.number("id"))
	})
}

// headline words an incident as its alert does.
func (v *visit) headline(i api.Incident) string {
	name := i.App
	if i.Job != "" {
		name += "/" + i.Job
	}
	text := v.lang.Say("alert."+string(i.Rule), words.Args{
		"Name": name, "Status": v.lang.Status(i.Status), "Lost": i.Status == job.Lost, "Limit": i.Limit, "Zone": v.say("ui.in_its_zone"),
	})
	return v.lang.Say("alert.times", words.Args{"Text": text, "Count": i.Count})
}
