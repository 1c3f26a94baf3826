package console

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/jetjob/jetjob/scheduler/api"
	"github.com/jetjob/jetjob/scheduler/jobfile"
	"github.com/jetjob/jetjob/subjects/job"
)

func (c *console) revisionRoutes() {
	c.page("/jobs/{app}/{job}/revisions", revisionsPage)
	c.action("/jobs/{app}/{job}/rollback", func(v *visit) (outcome, error) {
		ref := v.jobRef()
		_, err := v.service.Rollback(v.ctx, v.who, ref, api.Rollback{Revision: int(v.number("revision")), Expect: int(v.number("expect"))})
		return v.doneAt(jobPath(ref.App, ref.Name)+"/revisions", "ui.rolled_back"), err
	})
}

// comparison is how one revision differs from another. From is nil for the first.
type comparison struct {
	From, To *job.Revision
	Lines    []diffLine
}

type diffLine struct{ Class, Sign, Text string }

func yamlOf(spec *job.Spec) string {
	var text strings.Builder
	if spec != nil {
		_ = jobfile.Write(&text, []job.Spec{*spec}) // it has been valid, and a Builder takes all
	}
	return text.String()
}

func diffSpecs(before, after *job.Spec) (lines []diffLine) {
	const headerLines, maxLines = 2, 3000
	unified := strings.Split(strings.TrimSuffix(udiff.Unified("a", "b", yamlOf(before), yamlOf(after)), "\n"), "\n")
	for _, text := range unified[min(headerLines, len(unified)):] {
		switch {
		case len(lines) == maxLines:
			return append(lines, diffLine{Class: "hunk", Text: fmt.Sprintf("… +%d", len(unified)-headerLines-maxLines)})
		case strings.HasPrefix(text, "+"):
			lines = append(lines, diffLine{"added", "+", text[1:]})
		case strings.HasPrefix(text, "-"):
			lines = append(lines, diffLine{"removed", "−", text[1:]})
		case strings.HasPrefix(text, " "):
			lines = append(lines, diffLine{Text: text[1:]})
		default:
			lines = append(lines, diffLine{Class: "hunk", Text: text})
		}
	}
	return lines
}

func revisionIn(revisions []job.Revision, number int) *job.Revision {
	if at := slices.IndexFunc(revisions, func(r job.Revision) bool { return r.Number == number }); at >= 0 {
		return &revisions[at]
	}
	return nil
}

func revisionsPage(v *visit) (*page, error) {
	head, headErr := v.jobHead("revisions")
	revisions, err := v.service.Revisions(v.ctx, v.who, v.jobRef())
	if err := cmp.Or(headErr, err); err != nil {
		return nil, err
	}
	c := comparison{To: cmp.Or(revisionIn(revisions, int(v.number("to"))), &revisions[0])}
	c.From = revisionIn(revisions, cmp.Or(int(v.number("from")), c.To.Number-1))
	c.Lines = diffSpecs(cmp.Or(c.From, &job.Revision{}).Spec, c.To.Spec)
	return head.page("job-revisions", false, struct {
		Head      *jobHead
		Revisions []job.Revision
		Diff      comparison
	}{head, revisions, c}), nil
}
