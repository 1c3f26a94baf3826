package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jetjob/jetjob/subjects/job"
)

var runHeader = []string{"RUN", "JOB", "STATUS", "SCHEDULED", "TOOK", "WORKER", "REASON"}

func runRow(r *job.Run) []string {
	var workers []string
	for _, a := range r.Attempts {
		workers = append(workers, a.Worker)
	}
	slices.Sort(workers)
	workers = slices.Compact(workers)
	if len(workers) > 2 {
		workers = []string{fmt.Sprintf("%d workers", len(workers))}
	}
	reason := r.Reason.String()
	if r.Gap != nil {
		reason = fmt.Sprintf("%s: %s", counted(r.Gap.Count, "due time"), reason)
	}
	return []string{
		number(r.ID), r.Ref().String(), string(r.Status), instant(r.ScheduledAt),
		took(r.StartedAt, r.EndedAt), strings.Join(workers, ","), brief(reason),
	}
}

func (p *printer) run(r *job.Run) error {
	return p.show(r, func() {
		p.fields([][]string{
			{"Run", number(r.ID)},
			{"Job", r.Ref().String()},
			{"Revision", nonZero(r.Revision)},
			{"Status", string(r.Status)},
			{"Reason", strings.Join(strings.Fields(r.Reason.String()), " ")},
			{"Mark", mark(r.Mark)},
			{"Cause", cause(r)},
			{"Flow", nonZero(r.Flow)},
			{"Parents", parentList(r.Parents)},
			{"Backfill", nonZero(r.Backfill)},
			{"Scheduled", scheduled(r)},
			{"Took", took(r.StartedAt, r.EndedAt)},
			{"Shards", shards(r)},
			{"Pinned to", strings.Join(r.Workers, ", ")},
			{"Route key", r.RouteKey},
			{"Params", string(r.Params)},
			{"Input", string(r.Input)},
		})
		p.heading("Timeline")
		p.table(timeline(r))
		for i := range r.Attempts {
			p.attempt(r, &r.Attempts[i])
		}
	})
}

func cause(r *job.Run) string {
	words := string(r.Cause)
	if r.Origin != 0 {
		words += fmt.Sprintf(" (run %d)", r.Origin)
	}
	if r.By != "" {
		words += ", by " + r.By
	}
	return words
}

func scheduled(r *job.Run) string {
	if r.Gap == nil {
		return instant(r.ScheduledAt)
	}
	return fmt.Sprintf("%s, from %s through %s", counted(r.Gap.Count, "time"), instant(r.ScheduledAt), instant(r.Gap.Through))
}

// shards counts the shards by the status of their latest attempts.
func shards(r *job.Run) string {
	if r.Shards == 0 {
		return ""
	}
	latest := map[int]job.Status{}
	for _, a := range r.Attempts {
		latest[a.Shard] = a.Status
	}
	counts := map[job.Status]int{}
	for _, status := range latest {
		counts[status]++
	}
	words := []string{fmt.Sprintf("%d in all", r.Shards)}
	if r.Only != nil {
		words = append(words, fmt.Sprintf("repeating %v", r.Only))
	}
	for _, status := range job.Statuses {
		if counts[status] > 0 {
			words = append(words, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	return strings.Join(words, ", ")
}

func attemptName(sharded bool, shard, number int) string {
	if !sharded {
		return fmt.Sprintf("attempt %d", number)
	}
	return fmt.Sprintf("shard %d, attempt %d", shard, number)
}

func timeline(r *job.Run) [][]string {
	type event struct {
		at   time.Time
		what string
	}
	var events []event
	for i := range r.Attempts {
		a := &r.Attempts[i]
		name := attemptName(r.Shards > 0, a.Shard, a.Number)
		events = append(events, event{a.StartedAt, name + " started on " + a.Worker})
		if a.Status.Ended() {
			events = append(events, event{a.EndedAt, fmt.Sprintf("%s %s after %s", name, a.Status, took(a.StartedAt, a.EndedAt))})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	// These two are by the scheduler's clock and the others by workers', so they keep their places.
	events = slices.Insert(events, 0, event{r.CreatedAt, "created"})
	if r.Status.Ended() {
		events = append(events, event{r.EndedAt, "run " + string(r.Status)})
	}
	rows := make([][]string, len(events))
	for i, e := range events {
		rows[i] = []string{"  " + preciseInstant(e.at), e.what}
	}
	return rows
}

// attempt prints what an attempt has to say beyond its place in the timeline.
func (p *printer) attempt(r *job.Run, a *job.Attempt) {
	for _, part := range []struct{ title, body string }{
		{"Progress", progress(a.Progress)},
		{"Error", a.Error},
		{"Output", string(a.Output)},
		{"Late result", string(a.LateStatus)},
	} {
		if part.body != "" {
			p.heading("%s of %s", part.title, attemptName(r.Shards > 0, a.Shard, a.Number))
			p.block("  ", part.body)
		}
	}
}

func progress(p *job.Progress) string {
	if p == nil {
		return ""
	}
	words := p.Message
	if p.Total > 0 {
		words = fmt.Sprintf("%d of %d %s", p.Done, p.Total, words)
	} else if p.Done > 0 {
		words = fmt.Sprintf("%d %s", p.Done, words)
	}
	if p.Stuck {
		words += "\nThe handler was told to stop and goes on."
	}
	return strings.TrimSpace(words)
}
