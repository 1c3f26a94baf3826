package console

import (
	"crypto/sha256"
	"encoding/base64"
	"html/template"
	"net/http"

	"github.com/jetjob/jetjob/scheduler/internal/words"
)

// The page has its script and style within it, because nothing else is served yet.
// A Refresh header need not load an address with a fragment again, and links that sign in have one.
const (
	startingScript = `setTimeout(() => location.reload(), 2000)`
	startingStyle  = `:root{color-scheme:light dark}body{font:1rem/1.5 system-ui,sans-serif;max-width:34rem;margin:20vh auto;padding:0 1.5rem;overflow-wrap:anywhere}h1{font-size:1.375rem}`
)

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

var startingPage = template.Must(template.New("").Parse(`<!doctype html>
<html lang="{{.Language}}"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}} · jetjob</title><style>` + startingStyle + `</style><script>` + startingScript + `</script>
<main><h1>{{.Title}}</h1><p>{{.Reason}}</p><p>{{.Promise}}</p></main></html>
`))

// Starting tells a browser what the start is waiting for, and has it ask again.
func Starting(w http.ResponseWriter, r *http.Request, reason string) {
	lang := words.LanguageOf(r)
	w.Header().Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; style-src "+sourceHash(startingStyle)+"; script-src "+sourceHash(startingScript))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusServiceUnavailable)
	_ = startingPage.Execute(w, struct{ Language, Title, Reason, Promise string }{ // it fails if the visitor has gone
		lang.Tag(), lang.Say("ui.scheduler_not_ready", nil), lang.Refusal(reason), lang.Say("ui.page_tries_again", nil),
	})
}
