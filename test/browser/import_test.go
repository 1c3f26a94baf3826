package browser

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/subjects/job"
)

// attach chooses a file in the open dialog.
func (b *tab) attach(path string, content []byte) {
	b.t.Helper()
	require.NoError(b.t, os.WriteFile(path, content, 0o600))
	b.do(chromedp.SetUploadFiles("#import [type=file]", []string{path}))
}

func TestImportACalendar(t *testing.T) {
	const preview, complaint = "#import [value=preview]", "#import .field:has([type=file]) .complaint"
	s := newSite(t)
	folder := t.TempDir()
	stored := func() *job.Calendar {
		info, err := s.Client.Calendar(t.Context(), "office")
		require.NoError(t, err)
		return info.Spec
	}
	b := s.admin()
	b.open("/calendars")
	b.click("[data-open=import]")
	b.fill("#import [name=calendar]", "office")
	b.attach(filepath.Join(folder, "large.csv"), make([]byte, 5<<20))
	b.click(preview)
	b.see(complaint, "over 2 MiB")

	list := filepath.Join(folder, "list.csv")
	b.attach(list, []byte("01/04/2031,Fair\n"))
	require.NoError(t, os.Remove(list))
	b.click(preview)
	b.see(complaint, "Choose it again")
	b.attach(list, []byte("\ufeff01/04/2031,<i>Fair</i>\n"))
	b.click(preview)
	b.see(complaint, "ambiguous")
	b.choose("#import [name=order]", "dmy")
	b.click(preview)
	b.see(".entries", "2031-04-01 <i>Fair</i>")
	_, err := s.Client.Calendar(t.Context(), "office")
	require.ErrorIs(t, err, job.ErrNotFound, "a preview saves nothing")
	b.click("#import .primary")
	b.see("h1", "office")

	b.click("[data-open=import]")
	b.attach(filepath.Join(folder, "feed.ics"), []byte(`BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
UID:1
DTSTART;VALUE=DATE:20321001
SUMMARY:国庆节
END:VEVENT
END:VCALENDAR
`))
	b.click(preview)
	b.see(".entries", "2032-10-01 国庆节")
	theirs := stored()
	theirs.Title = "Edited meanwhile"
	_, err = s.Client.PutCalendar(t.Context(), api.PutCalendar{Spec: theirs, Expect: 1})
	require.NoError(t, err)
	b.click("#import .primary")
	b.see("#import .notice.bad", "")
	assert.Equal(t, theirs, stored())
	b.click(preview)
	b.click("#import .primary")
	b.see(".facts", "国庆节")
	assert.Equal(t, &job.Calendar{
		Name: "office", Title: theirs.Title, Weekend: []string{"SAT", "SUN"}, Until: "2032-12-31", Exclude: []string{"2031-04-01 <i>Fair</i>", "2032-10-01 国庆节"},
	}, stored())
}
