package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/jetjob/jetjob/scheduler/client"
	"github.com/jetjob/jetjob/subjects/job"
)

type auditCommands struct {
	List auditList `cmd:"" help:"Search the audit trail, newest first." example:"jetjob audit list --job billing/settle --since 7d\njetjob audit list --who mei --action token"`
	Get  auditGet  `cmd:"" help:"Show an entry, with what it changed as a diff." example:"jetjob audit get 1798880000000042"`
}

type auditList struct {
	Who    string `help:"Only this user, with their API tokens."`
	Action string `help:"Such as job.pause, or job for all of that kind."`
	scope
	Since pastMoment `placeholder:"TIME" help:"From this time, or an age such as 7d."`
	Until pastMoment `placeholder:"TIME" help:"Before this time."`
	Limit uint16     `default:"50" help:"How many entries at most. 0 is all."`
}

func (a *auditList) Run(ctx context.Context, c *client.Client, p *printer) error {
	filter := job.AuditFilter{Who: a.Who, Action: a.Action, App: a.ref().App, Job: a.ref().Name, Since: a.Since.Time, Until: a.Until.Time, Limit: int(a.Limit)}
	entries, err := client.Collect(c.Audit(ctx, filter))
	if err != nil {
		return err
	}
	return list(p, entries, "No entries.", []string{"ID", "AT", "WHO", "FROM", "ACTION", "WHAT", "NOTE"}, func(e *job.AuditEntry) []string {
		what := ""
		if len(e.Changes) > 0 {
			// Of many changes, the one that was asked about comes first.
			asked := slices.IndexFunc(e.Changes, func(c job.AuditChange) bool {
				return c.App == filter.App && (filter.Job == "" || c.Job == filter.Job)
			})
			what = describeChange(&e.Changes[max(asked, 0)])
		}
		if more := len(e.Changes) - 1 + e.Omitted; more > 0 {
			what += fmt.Sprintf(", and %d more", more)
		}
		return []string{number(e.ID), instant(e.At), e.Who, e.From, e.Action, what, brief(e.Note)}
	})
}

func describeChange(c *job.AuditChange) string {
	words := []string{strings.TrimSuffix(c.App+"/"+c.Job, "/"), c.Target, string(c.Kind)}
	switch {
	case c.Count > 1, c.Count == 1 && c.Run == 0:
		words = append(words, "("+counted(c.Count, "run")+")")
	case c.Run != 0:
		words = append(words, fmt.Sprintf("(run %d)", c.Run))
	case c.ToRevision != c.FromRevision:
		words = append(words, fmt.Sprintf("(revision %d)", cmp.Or(c.ToRevision, c.FromRevision)))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

type auditGet struct {
	ID int64 `arg:"" help:"The entry's id."`
}

func (a *auditGet) Run(ctx context.Context, c *client.Client, p *printer) error {
	entries, err := client.Collect(c.Audit(ctx, job.AuditFilter{Before: a.ID + 1, Limit: 1}))
	if err != nil {
		return err
	}
	if len(entries) == 0 || entries[0].ID != a.ID {
		return fmt.Errorf("there is no entry %d", a.ID)
	}
	e := entries[0]
	return p.show(e, func() {
		p.fields([][]string{
			{"Entry", number(e.ID)}, {"At", preciseInstant(e.At)}, {"Who", e.Who}, {"Credential", e.Credential}, {"From", e.From},
			{"Action", e.Action}, {"Note", e.Note}, {"Changes not listed", nonZero(e.Omitted)},
		})
		for _, change := range e.Changes {
			p.heading("%s", describeChange(&change))
			p.block("", udiff.Unified("before", "after", readable(change.Before, change.Job), readable(change.After, change.Job)))
		}
	})
}

// readable writes a job as its file would, so that a script is compared line by line.
func readable(state json.RawMessage, jobName string) string {
	var spec job.Spec
	if jobName != "" && json.Unmarshal(state, &spec) == nil && spec.Name == jobName {
		if text, err := asYAML(&spec); err == nil {
			return text
		}
	}
	var text bytes.Buffer
	if json.Indent(&text, state, "", "  ") != nil {
		return ""
	}
	return text.String() + "\n"
}
