package alerts_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/jetjob/jetjob/scheduler/api"
)

func TestACalendarThatHasRunOutIsAnnounced(t *testing.T) {
	t.Parallel()
	s, _, _ := start(t)
	hook := newWebhook(t).serve(t, s, "ops", quick)
	s.Apply(`{calendar: office, until: "2020-12-31"}`, `{app: shop, name: wages, handler: witness, schedule: {every: 24h, calendar: office}}`)

	opened := hook.awaitAlert(t, api.AlertOpened, api.RuleCalendar, "")
	assert.Equal(t, "shop", opened.App)
	assert.Equal(t, "2020-12-31 (office)", opened.Limit)
}
