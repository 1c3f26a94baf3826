package console

import (
	"cmp"
	"html/template"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"github.com/jetjob/jetjob/subjects/job"
)

// How long highlighting may take. What is left of a long text then stays plain.
const (
	pageHighlightTime   = 40 * time.Millisecond
	editorHighlightTime = 250 * time.Millisecond
)

var lexerNames = map[job.Lang]string{job.LangShell: "bash", job.LangNode: "javascript"}

// highlight gives one element for each line, the empty one after a last line break included.
func highlight(lang, text string, limit time.Duration) template.HTML {
	var html strings.Builder
	write := func(class, text string) {
		for i, part := range strings.Split(text, "\n") {
			if i > 0 {
				html.WriteString("</div><div>")
			}
			if part = template.HTMLEscapeString(part); class != "" && part != "" {
				part = `<span class="` + class + `">` + part + "</span>"
			}
			html.WriteString(part)
		}
	}
	html.WriteString("<div>")
	if next, err := lexerOf(lang).Tokenise(nil, text); err == nil {
		// A lexer may add or change line ends, so only what matches the text is taken from it.
		for end := time.Now().Add(limit); time.Now().Before(end); {
			token := next()
			if token == chroma.EOF || !strings.HasPrefix(text, token.Value) {
				break
			}
			write(classOf(token.Type), token.Value)
			text = text[len(token.Value):]
		}
	}
	write("", text)
	html.WriteString("</div>")
	return template.HTML(html.String())
}

func lexerOf(lang string) chroma.Lexer {
	return cmp.Or(lexers.Get(cmp.Or(lexerNames[job.Lang(lang)], job.Cut(lang, 20))), lexers.Fallback)
}

func classOf(t chroma.TokenType) string {
	switch {
	case t.InCategory(chroma.Comment):
		return "comment"
	case t.InCategory(chroma.Keyword), t == chroma.NameTag:
		return "keyword"
	case t.InSubCategory(chroma.LiteralString):
		return "string"
	case t.InSubCategory(chroma.LiteralNumber), t.InSubCategory(chroma.NameVariable):
		return "value"
	case t.InSubCategory(chroma.NameFunction), t.InSubCategory(chroma.NameBuiltin), t == chroma.NameClass:
		return "function"
	}
	return ""
}
