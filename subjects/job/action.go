package job

import "strings"

// Script is source code that the worker binary hands to an interpreter.
type Script struct {
	Lang   Lang   `json:"lang"`
	Source string `json:"source"`
}

// Lang is the language of a script.
type Lang string

// The languages of scripts.
const (
	LangShell      Lang = "shell"
	LangPython     Lang = "python"
	LangNode       Lang = "node"
	LangPHP        Lang = "php"
	LangPowerShell Lang = "powershell"
	// The worker binary has no interpreter for these. XXL-JOB's Java executors run them.
	LangGroovy  Lang = "groovy"
	LangPython2 Lang = "python2"
)

// HTTPCall is a request that the worker binary makes. In a header's value, ${NAME} stands for
// the secret of that name, if the job lists it.
type HTTPCall struct {
	URL     string            `json:"url"`
	Method  string            `json:"method,omitempty" doc:"Default GET, or POST when there is a body or there are parameters."`
	Headers map[string]string `json:"headers,omitempty"`
	Body    string            `json:"body,omitempty" doc:"Default: the run's parameters as JSON, unless the method is GET or HEAD."`
	Expect  []int             `json:"expect,omitempty" doc:"The statuses that mean success. Default: any 2xx."`
}

// The handlers that run commands and HTTP calls. A colon keeps them apart from users' handlers,
// whose names cannot have one.
const (
	CommandHandler = "builtin:command"
	HTTPHandler    = "builtin:http"
)

// AnyHandler stands, among a worker's handlers, for every name but the built-in ones.
const AnyHandler = "*"

// IsBuiltin reports whether a handler runs scripts, commands or HTTP calls.
func IsBuiltin(handler string) bool { return strings.HasPrefix(handler, "builtin:") }

// ScriptHandler names the handler that runs scripts of a language. Each language has its own, so
// that a run goes only to a worker that has the interpreter.
func ScriptHandler(lang Lang) string { return "builtin:" + string(lang) }

// HandlerName is the handler that a worker must offer to run the job, whatever its action.
func (s *Spec) HandlerName() string {
	switch {
	case s.Script != nil:
		return ScriptHandler(s.Script.Lang)
	case s.Command != nil:
		return CommandHandler
	case s.HTTP != nil:
		return HTTPHandler
	default:
		return s.Handler
	}
}
