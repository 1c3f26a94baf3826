package main

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/prometheus/procfs"
)

// report is all that a run of the bench found.
type report struct {
	Machine string `json:"machine"`
	Rounds  int    `json:"rounds"`
	// Judged is false if flags changed the work, so that the targets do not apply.
	Judged bool     `json:"judged"`
	Series []series `json:"series"`
}

func describeMachine() string {
	model := runtime.GOARCH
	if fs, err := procfs.NewDefaultFS(); err == nil {
		if cpus, _ := fs.CPUInfo(); len(cpus) > 0 && cpus[0].ModelName != "" {
			model = cpus[0].ModelName
		}
	}
	return fmt.Sprintf("%d cores of %s, %s", runtime.NumCPU(), model, runtime.Version())
}

func (r *report) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s. Rounds: %d. Each figure is the median (range).\n", r.Machine, r.Rounds)
	if !r.Judged {
		out.WriteString("The targets are not judged, because of -n, -seconds, -lead, -idle or -profile.\n")
	}
	for _, workload := range groupBy(r.Series, func(s series) string { return s.Workload }) {
		t := table.NewWriter()
		t.SuppressEmptyColumns()
		t.AppendHeader(table.Row{"Case", "Figure", "jetjob", "River", "Asynq", "jetjob ÷ River", "jetjob ÷ Asynq", "Target", "Met"})
		for _, scenario := range groupBy(workload, func(s series) string { return s.Case }) {
			t.AppendRows(r.rows(scenario))
		}
		fmt.Fprintf(&out, "\n### %s: %s\n\n%s\n", workload[0].Workload, workload[0].title, t.RenderMarkdown())
	}
	return out.String()
}

// rows compares the systems in one scenario.
func (r *report) rows(scenario []series) (rows []table.Row) {
	name, failures, spoilt := scenario[0].Case, map[string]string{}, false
	for _, s := range scenario {
		if s.Failed > 0 {
			failures[s.System], spoilt = fmt.Sprint(s.Failed), spoilt || s.System == jetjobName
		}
	}
	for _, m := range metricsOf(scenario) {
		ours, river, asynq := spreadOf(scenario, jetjobName, m), spreadOf(scenario, riverName, m), spreadOf(scenario, asynqName, m)
		var goal target
		if i := slices.IndexFunc(scenario[0].scenario.targets, func(t target) bool { return t.metric == m }); i >= 0 {
			goal = scenario[0].scenario.targets[i]
		}
		verdict := ""
		if met, known := goal.judge(scenario); r.Judged && known {
			if verdict = "yes"; spoilt || !met {
				verdict = "**no**"
			}
		}
		rows = append(rows, table.Row{name, m, ours.String(), river.String(), asynq.String(), ratio(ours, river), ratio(ours, asynq), goal.text, verdict})
		name = ""
	}
	if len(failures) > 0 {
		rows = append(rows, table.Row{name, "**rounds that failed**", failures[jetjobName], failures[riverName], failures[asynqName], "", "", "", ""})
	}
	return rows
}

func (t target) judge(scenario []series) (met, known bool) {
	ours := spreadOf(scenario, jetjobName, t.metric)
	if t.met == nil || len(ours) == 0 {
		return false, false
	}
	met = len(t.peers) > 0 || t.met(ours, nil)
	for _, peer := range t.peers {
		theirs := spreadOf(scenario, peer, t.metric)
		if len(theirs) == 0 {
			return false, false
		}
		met = met && t.met(ours, theirs)
	}
	return met, true
}

func ratio(ours, theirs spread) string {
	if len(ours) == 0 || len(theirs) == 0 || theirs.median() == 0 {
		return ""
	}
	return number(ours.median()/theirs.median()) + "×"
}

func metricsOf(scenario []series) (metrics []metric) {
	for _, s := range scenario {
		for _, f := range slices.Concat(s.Rounds...) {
			if !slices.Contains(metrics, f.Metric) {
				metrics = append(metrics, f.Metric)
			}
		}
	}
	return metrics
}

func spreadOf(scenario []series, system string, m metric) (values spread) {
	for _, s := range scenario {
		for _, f := range slices.Concat(s.Rounds...) {
			if s.System == system && f.Metric == m {
				values = append(values, f.Value)
			}
		}
	}
	slices.Sort(values)
	return values
}

// groupBy gathers neighbours that have the same key.
func groupBy(all []series, key func(series) string) (groups [][]series) {
	for i, s := range all {
		if i == 0 || key(s) != key(all[i-1]) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], s)
	}
	return groups
}
