package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type flowCommands struct {
	Get    flowGet    `cmd:"" help:"Show the flow of any of its runs." example:"jetjob flow get 1893456000000042"`
	Resume flowResume `cmd:"" help:"Go on from the steps at which a flow stopped, repeating only the shards that did not succeed." example:"jetjob flow resume 1893456000000042 --wait"`
	Cancel flowCancel `cmd:"" help:"Stop a flow's live runs, and let no further step start." example:"jetjob flow cancel 1893456000000042 --wait"`
}

type flowArguments struct {
	ID   runID `arg:"" name:"run" help:"The id of any run of the flow."`
	Wait bool  `help:"Wait for the flow to end. Except after a cancel, fail unless it succeeded."`
}

type flowGet struct{ flowArguments }

func (f *flowGet) Run(ctx context.Context, c *client.Client, p *printer) error {
	return f.report(ctx, c, p, c.Flow)
}

type flowResume struct{ flowArguments }

func (f *flowResume) Run(ctx context.Context, c *client.Client, p *printer) error {
	return f.report(ctx, c, p, c.ResumeFlow)
}

func (f *flowArguments) report(ctx context.Context, c *client.Client, p *printer, act func(context.Context, int64) (api.Flow, error)) error {
	flow, err := act(ctx, int64(f.ID))
	switch {
	case err != nil:
		return err
	case f.Wait:
		return awaitFlow(ctx, c, p, int64(f.ID))
	default:
		return p.flow(flow)
	}
}

type flowCancel struct{ flowArguments }

func (f *flowCancel) Run(ctx context.Context, c *client.Client, p *printer) error {
	flow, err := c.CancelFlow(ctx, int64(f.ID))
	if err == nil && f.Wait {
		flow, err = c.AwaitFlow(ctx, int64(f.ID))
	}
	if err != nil {
		return err
	}
	return p.flow(flow)
}

func awaitFlow(ctx context.Context, c *client.Client, p *printer, run int64) error {
	flow, err := c.AwaitFlow(ctx, run)
	if err != nil {
		return err
	}
	if err := p.flow(flow); err != nil || flow.Status == job.Succeeded {
		return err
	}
	return fmt.Errorf("flow %d ended as %s: `jetjob flow resume %d` goes on from there", flow.ID, flow.Status, run)
}

func (p *printer) flow(flow api.Flow) error {
	parents := map[string][]string{}
	for _, edge := range flow.Edges {
		if edge.On != "" && edge.On != job.OnSuccess {
			edge.From += " (" + string(edge.On) + ")"
		}
		parents[edge.To] = append(parents[edge.To], edge.From)
	}
	after := func(step string) string { return brief(strings.Join(parents[step], ", ")) }
	row := func(r *job.Run) []string {
		why := r.Reason.String()
		if r.Mark != nil {
			why = mark(r.Mark)
		}
		name := r.Ref().String()
		return []string{name, number(r.ID), string(r.Status), nonZero(r.Shards), took(r.StartedAt, r.EndedAt), after(name), brief(why)}
	}
	return p.show(flow, func() {
		p.line("Flow %d: %s", flow.ID, flow.Status)
		p.line("")
		rows := [][]string{{"STEP", "RUN", "STATUS", "SHARDS", "TOOK", "AFTER", "REASON"}}
		for _, step := range flow.Steps {
			rows = append(rows, row(step))
		}
		for _, name := range flow.Pending {
			rows = append(rows, []string{name, "", "pending", "", "", after(name), ""})
		}
		p.table(rows)
		if len(flow.Earlier) > 0 {
			p.heading("Earlier runs")
			rows = rows[:1]
			for _, run := range flow.Earlier {
				rows = append(rows, row(run))
			}
			p.table(rows)
		}
	})
}

type runMark struct {
	runArgument
	Reason     string `required:"" placeholder:"TEXT" help:"Why it counts as succeeded."`
	Dependants string `required:"" enum:"start,skip" placeholder:"start|skip" help:"Whether the steps after it start now."`
}

func (r *runMark) Run(ctx context.Context, c *client.Client, p *printer) error {
	run, err := c.Mark(ctx, int64(r.ID), r.Reason, r.Dependants == "start")
	if err != nil {
		return err
	}
	return p.say(run, "run %d is marked as succeeded; it was %s", run.ID, run.Mark.Was)
}

func mark(m *job.Mark) string {
	if m == nil {
		return ""
	}
	return fmt.Sprintf("was %s, marked %s", m.Was, signed(m.By, instant(m.At), m.Reason))
}

func parentList(parents []job.Parent) string {
	words := make([]string, len(parents))
	for i, parent := range parents {
		words[i] = fmt.Sprintf("%s (run %d, %s)", parent.Job, parent.Run, parent.Status)
	}
	return strings.Join(words, ", ")
}

// dependants adds to a run, for people, the runs that followed it.
func (p *printer) dependants(ctx context.Context, c *client.Client, id int64) error {
	if p.json {
		return nil
	}
	flow, err := c.Flow(ctx, id)
	rows := [][]string{runHeader}
	for _, run := range slices.Concat(flow.Earlier, flow.Steps) {
		if slices.ContainsFunc(run.Parents, func(parent job.Parent) bool { return parent.Run == id }) {
			rows = append(rows, runRow(run))
		}
	}
	if len(rows) > 1 {
		p.heading("Dependants")
		p.table(rows)
	}
	return err
}
