package main

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type runWatch struct {
	scope
	Status []job.Status `placeholder:"STATUS" help:"Only these: succeeded, failed, timed_out, cancelled, lost, skipped, missed."`
	Cursor string       `placeholder:"CURSOR" help:"Go on after the event that had this cursor, or from the 'oldest'. The default is from now on."`
	Follow bool         `default:"true" negatable:"" help:"Wait for more."`
}

// Run prints JSON as one event a line, since an array would never close.
func (r *runWatch) Run(ctx context.Context, c *client.Client, p *printer) error {
	encoder := json.NewEncoder(p.out)
	encoder.SetEscapeHTML(false)
	q := api.EventQuery{App: r.ref().App, Job: r.ref().Name, Statuses: r.Status, Cursor: r.Cursor, Follow: r.Follow}
	var cursor string
	for event, err := range c.Events(ctx, q) {
		switch {
		case ctx.Err() != nil:
		case err != nil:
			return err
		case p.json:
			if err := encoder.Encode(event); err != nil {
				return err
			}
		default:
			cursor = event.Cursor
			p.event(event)
		}
	}
	if cursor != "" {
		p.note("To go on from here, add --cursor %s", cursor)
	}
	return nil
}

func (p *printer) event(event api.Event) {
	if event.Run == nil {
		return
	}
	cells := runRow(event.Run)
	if event.Kind == api.RunAmended {
		cells = append(cells, "(amended)")
	}
	p.line("%s", strings.Join(slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }), "  "))
}
