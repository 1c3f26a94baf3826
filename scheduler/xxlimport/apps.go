package xxlimport

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/jetjob/jetjob/subjects/job"
)

var foreign = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// nameOf makes a valid name of any text, or else gives none.
func nameOf(text string) string {
	if job.ValidateName(text) == nil {
		return text
	}
	name := strings.Trim(foreign.ReplaceAllString(text, "-"), "-")
	return name[:min(len(name), job.MaxNameLength)]
}

// Document converts an app.
func (a *App) Document() (job.AppDocument, Line) {
	return a.document(cmp.Or(nameOf(a.Name), fmt.Sprint("app-", a.ID)))
}

func (a *App) document(name string) (job.AppDocument, Line) {
	settings := &job.AppSettings{Title: job.Cut(oneLine(a.Title), job.MaxTextBytes), XXLJobID: max(a.ID, 0)}
	line := Line{ID: a.ID, Name: name, Title: settings.Title, Verdict: Same}
	if name != a.Name {
		settings.XXLJobName = job.Cut(oneLine(a.Name), job.MaxTextBytes)
		line.change("its name was %q, which its executors can keep", a.Name)
	}
	for i, address := range Items(a.Addresses) {
		switch worker, ok := WorkerName(address); {
		case !a.Manual, slices.Contains(settings.Workers, worker):
		case !ok || len(settings.Workers) == job.MaxListLength:
			line.change("address %d of its list is left out: there can be %d, each like http://10.0.0.5:9999", i+1, job.MaxListLength)
		default:
			settings.Workers = append(settings.Workers, worker)
		}
	}
	return job.AppDocument{App: name, Settings: settings}, line
}

// WorkerName is what the bridge calls the executor at an address. XXL-JOB 2.1 wrote no scheme.
func WorkerName(address string) (string, bool) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	name := strings.TrimRight(address, "/")
	parsed, err := url.Parse(name)
	return name, err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Hostname() != "" && parsed.User == nil &&
		len(name) <= job.MaxExecutorAddress && !strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' || r == '?' || r == '#' })
}

// convertApps names apps in the order of their ids, so that a later one never takes an earlier one's name.
func convertApps(apps []App) (documents []job.AppDocument, lines []Line, names map[int]string) {
	names = map[int]string{}
	taken, registering := map[string]bool{}, map[string]string{}
	for _, app := range apps {
		if twin, ok := registering[app.Name]; ok && !app.Manual {
			line := Line{ID: app.ID, Name: twin, Title: oneLine(app.Title)}
			line.change("it has the name, and so the executors, of an earlier app, and is merged into that, with its users")
			names[app.ID], lines = twin, append(lines, line)
			continue
		}
		document, line := app.Document()
		for n, base := 1, document.App; taken[document.App]; n++ {
			document, line = app.document(fmt.Sprintf("%.40s%s%d", base, strings.Repeat("-", n), app.ID))
		}
		if taken[document.App] = true; !app.Manual {
			registering[app.Name] = document.App
		}
		names[app.ID], documents, lines = document.App, append(documents, document), append(lines, line)
	}
	return documents, lines, names
}
