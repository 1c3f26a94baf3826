package console

import (
	"time"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

func (c *console) backfillRoutes() {
	c.page("/jobs/{app}/{job}/backfill", backfillPage)
	c.action("/jobs/{app}/{job}/backfill", startBackfill)
	c.action("/jobs/{app}/{job}/backfill/cancel", func(v *visit) (outcome, error) {
		_, err := v.service.CancelBackfill(v.ctx, v.who, v.jobRef(), v.number("id"))
		return v.done("ui.cancelled"), err
	})
}

var backfillForm = form{
	{Name: "from", Label: "ui.from", Help: "ui.date_in_jobs_zone", Required: true},
	{Name: "through", Label: "ui.through", Required: true},
	{Name: "max_running", Label: "ui.most_runs_at_time", Example: "1"},
}

func backfillPage(v *visit) (*page, error) {
	head, err := v.jobHead("backfill")
	if err != nil {
		return nil, err
	}
	backfills, err := v.service.Backfills(v.ctx, v.who, v.jobRef())
	zone := zoneOf(head.Spec)
	daysAgo := func(n int) string { return v.now.In(zone).AddDate(0, 0, -n).Format(time.DateOnly) }
	return head.page("job-backfill", true, struct {
		Head      *jobHead
		Form      form
		Backfills []job.Backfill
		Zone      *time.Location
	}{head, backfillForm.filled(&api.StartBackfill{From: daysAgo(7), Through: daysAgo(1)}, nil), backfills, zone}), err
}

func startBackfill(v *visit) (outcome, error) {
	start := api.StartBackfill{Preview: v.text("do") != "start"}
	if err := v.read(backfillForm, &start); err != nil {
		return outcome{}, err
	}
	backfill, err := v.service.StartBackfill(v.ctx, v.who, v.jobRef(), start)
	if err != nil || !start.Preview {
		return v.done("ui.the_backfill_has_started"), err
	}
	info, err := v.service.Job(v.ctx, v.who, v.jobRef())
	if err != nil {
		return outcome{}, err
	}
	moveTo(zoneOf(info.Spec), backfill.Coming)
	return v.fragment("backfill-preview", backfill)
}
