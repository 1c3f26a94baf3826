package job

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// Langs lists every language of scripts.
var Langs = []Lang{LangShell, LangPython, LangNode, LangPHP, LangPowerShell, LangGroovy, LangPython2}

var (
	httpMethods = []string{
		http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions,
	}

	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	headerName   = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")
)

// actions names the action fields that are set.
func (s *Spec) actions() []string {
	var set []string
	for i, isSet := range []bool{s.Handler != "", s.Script != nil, s.Command != nil, s.HTTP != nil} {
		if isSet {
			set = append(set, []string{"handler", "script", "command", "http"}[i])
		}
	}
	return set
}

// ActionField names the field that holds a valid spec's action.
func (s *Spec) ActionField() string { return s.actions()[0] }

func (s *Spec) checkAction() *FieldError {
	switch actions := s.actions(); {
	case len(actions) == 0:
		return wrong("handler", "the job has nothing to run: set one of handler, script, command and http")
	case len(actions) > 1:
		return wrong(actions[1], "cannot go with %s: keep one of handler, script, command and http", actions[0])
	}
	secrets := checkList("secrets", s.Secrets, checkSecret)
	switch {
	case s.Script != nil:
		return cmp.Or(s.Script.check(), secrets)
	case s.Command != nil:
		return cmp.Or(checkCommand(s.Command), secrets)
	case s.HTTP != nil:
		return cmp.Or(s.HTTP.check(), secrets)
	case len(s.Secrets) > 0:
		return wrong("secrets", "only scripts, commands and HTTP calls get secrets: remove them, and let the handler read its own")
	case strings.Contains(s.Handler, ":"):
		return wrong("handler", "%.80q has a colon, which is kept for built-in handlers: rename it, or use script, command or http", s.Handler)
	}
	return checkLabel("handler", s.Handler)
}

// checkSecret never repeats a bad name, which may be a secret's value put there by mistake.
func checkSecret(field, name string) *FieldError {
	switch {
	case len(name) > MaxLabelLength || !variableName.MatchString(name):
		return wrong(field, "is not the name of an environment variable: use up to %d letters, digits and _, such as DB_PASSWORD", MaxLabelLength)
	case strings.HasPrefix(strings.ToUpper(name), "JETJOB_"):
		return wrong(field, "names that begin with JETJOB_ are the worker's own: choose another")
	}
	return nil
}

func (s *Script) check() *FieldError {
	switch {
	case s.Lang == "":
		return wrong("script.lang", "is required: use one of %s", joinChoices(Langs))
	case strings.TrimSpace(s.Source) == "":
		return wrong("script.source", "is empty: put the script's text here")
	}
	return cmp.Or(checkChoice("script.lang", s.Lang, Langs), checkText("script.source", s.Source, MaxScriptBytes))
}

func checkCommand(command []string) *FieldError {
	if len(command) == 0 || strings.TrimSpace(command[0]) == "" {
		return wrong("command", "names no program: write a list, such as [backup, --all]")
	}
	for i, arg := range command {
		fault := checkText("", arg, MaxSpecBytes)
		if strings.ContainsRune(arg, 0) {
			fault = wrong("", "has a NUL character, which no program can be given: remove it")
		}
		if fault != nil {
			fault.Field = fmt.Sprintf("command[%d]", i)
			return fault
		}
	}
	return nil
}

func (h *HTTPCall) check() *FieldError {
	if len(h.Expect) > MaxListLength {
		return tooMany("http.expect", len(h.Expect))
	}
	if i := slices.IndexFunc(h.Expect, func(status int) bool { return status < 100 || status > 599 }); i >= 0 {
		return wrong(fmt.Sprintf("http.expect[%d]", i), "%d is not an HTTP status: use 100 to 599", h.Expect[i])
	}
	return cmp.Or(
		checkURL("http.url", h.URL),
		checkChoice("http.method", h.Method, httpMethods),
		checkHeaders(h.Headers),
		checkText("http.body", h.Body, MaxSpecBytes),
	)
}

// checkURL never repeats the URL, which may hold a password or a token.
func checkURL(field, text string) *FieldError {
	const maxURLBytes = 8 << 10
	if fault := checkLine(field, text, maxURLBytes); fault != nil {
		return fault
	}
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" {
		return wrong(field, "is not an HTTP address: write it in full, such as https://example.com/hook")
	}
	return nil
}

func checkHeaders(headers map[string]string) *FieldError {
	seen := map[string]string{}
	return checkMap("http.headers", headers, func(field, name, value string) *FieldError {
		if len(name) > MaxLabelLength || !headerName.MatchString(name) {
			return wrong(field, "has an invalid header name: use up to %d letters, digits and -, such as Content-Type", MaxLabelLength)
		}
		if other, ok := seen[strings.ToLower(name)]; ok {
			return wrong(field, "is the same header as %s: keep one", other)
		}
		seen[strings.ToLower(name)] = name
		return checkLine(field, value, MaxSpecBytes)
	})
}
