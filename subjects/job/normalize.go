package job

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var langAliases = map[Lang]Lang{
	"sh": LangShell, "bash": LangShell,
	"py": LangPython, "python3": LangPython,
	"js": LangNode, "javascript": LangNode, "nodejs": LangNode,
	"pwsh": LangPowerShell, "ps1": LangPowerShell,
}

// lineEnd takes every CR before an LF, so that a second pass finds none.
var lineEnd = regexp.MustCompile(`\r+\n`)

// Normalize gives the spec its canonical form, in which specs that mean the same have
// the same JSON. It leaves what is invalid for Validate to report. It writes only to the
// Spec itself, never through its pointers, slices or maps, so a shallow copy is safe.
func (s *Spec) Normalize() {
	s.Params = normalParams(s.Params)
	s.Tags, s.Secrets, s.Workers = nilIfEmpty(s.Tags), nilIfEmpty(s.Secrets), nilIfEmpty(s.Workers)
	s.Labels = nilIfNoEntries(s.Labels)
	s.Command = nilIfEmpty(s.Command)
	s.Alerts = s.Alerts.Normal()

	s.Route = normalChoice(s.Route, RoutePool)
	s.Overlap = normalChoice(s.Overlap, OverlapQueue)
	s.Misfire = normalChoice(s.Misfire, MisfireOnce)
	if s.Misfire == MisfireAll && s.MisfireWindow.Std() == DefaultMisfireWindow {
		s.MisfireWindow = 0
	}
	if s.Shards == 1 && s.Route != RouteBroadcast {
		s.Shards = 0
	}

	if s.Schedule != nil {
		s.Schedule = s.Schedule.normal()
	}
	if s.After != nil {
		s.After = s.After.normal(s.App)
	}
	if s.Script != nil {
		s.Script = s.Script.normal()
	}
	if s.HTTP != nil {
		s.HTTP = s.HTTP.normal()
	}
	if s.Retry != nil {
		s.Retry = s.Retry.normal()
	}
}

// normalParams keeps the digits of numbers and the order of keys, which a script can see. Strings
// are escaped in one way, because encoders on the way here differ on "<" and on text beyond ASCII.
func normalParams(params json.RawMessage) json.RawMessage {
	var compact bytes.Buffer
	if err := json.Compact(&compact, params); err != nil {
		return nilIfEmpty(params)
	}
	if compact.String() == "null" {
		return nil
	}
	if !bytes.ContainsAny(compact.Bytes(), "\\\u2028\u2029") {
		return compact.Bytes()
	}
	return jsonString.ReplaceAllFunc(compact.Bytes(), normalString)
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// normalString leaves alone a string that decoding would damage, such as half a surrogate pair.
func normalString(quoted []byte) []byte {
	var text string
	if err := json.Unmarshal(quoted, &text); err != nil || strings.ContainsRune(text, '\ufffd') {
		return quoted
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(text); err != nil {
		return quoted
	}
	return bytes.TrimSpace(out.Bytes())
}

func normalChoice[T ~string](value, byDefault T) T {
	value = T(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(string(value))), "-", "_"))
	if value == byDefault {
		return ""
	}
	return value
}

func (s *Schedule) normal() *Schedule {
	n := *s
	n.Cron = strings.Join(strings.Fields(s.Cron), " ")
	if n.Zone = strings.TrimSpace(s.Zone); strings.EqualFold(n.Zone, "UTC") {
		n.Zone = ""
	}
	n.Calendar, n.OnExcluded = strings.TrimSpace(s.Calendar), normalChoice(s.OnExcluded, ExcludedSkip)
	n.At, n.Start, n.End = s.At.UTC(), s.Start.UTC(), s.End.UTC()
	return &n
}

func (a *After) normal(app string) *After {
	jobs := slices.Clone(a.Jobs)
	for i, name := range jobs {
		if !strings.Contains(name, "/") {
			jobs[i] = Ref{App: app, Name: name}.String()
		}
	}
	normal := *a
	normal.Jobs, normal.Wait, normal.On, normal.Match = jobs, normalChoice(a.Wait, WaitAll), normalChoice(a.On, OnSuccess), normalChoice(a.Match, MatchFlow)
	return &normal
}

func (s *Script) normal() *Script {
	lang := normalChoice(s.Lang, "")
	if proper, ok := langAliases[lang]; ok {
		lang = proper
	}
	return &Script{Lang: lang, Source: lineEnd.ReplaceAllString(strings.TrimLeft(s.Source, "\ufeff"), "\n")}
}

// normal keeps a method that is spelled out, since the default varies with a trigger's parameters.
func (h *HTTPCall) normal() *HTTPCall {
	n := *h
	n.URL = strings.TrimSpace(h.URL)
	n.Method = strings.ToUpper(strings.TrimSpace(h.Method))
	n.Headers = nilIfNoEntries(h.Headers)
	n.Expect = nilIfEmpty(h.Expect)
	return &n
}

func (r *Retry) normal() *Retry {
	n := *r
	if n.OnLost != nil && *n.OnLost {
		n.OnLost = nil
	}
	if n.MaxDelay == max(Duration(DefaultMaxRetryDelay), n.Delay) {
		n.MaxDelay = 0
	}
	if n == (Retry{}) {
		return nil
	}
	return &n
}

func nilIfEmpty[S ~[]E, E any](items S) S {
	if len(items) == 0 {
		return nil
	}
	return items
}

func nilIfNoEntries(entries map[string]string) map[string]string {
	if len(entries) == 0 {
		return nil
	}
	return entries
}
