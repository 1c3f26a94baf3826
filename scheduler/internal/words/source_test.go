package words

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A place is the start of FILE:FUNCTION, from the root of the repository.
var (
	// speaking are the places that judge what people enter, or tell them of a problem. Their messages
	// are put together in many ways, so any English in them counts. In the rest of scheduler/internal
	// only what is passed to job.Refuse or put in a job.FieldError counts: the console shows no other error.
	speaking = []string{
		"subjects/job/", "subjects/params/", "scheduler/api/", "scheduler/calendarfile/", "scheduler/placeholder/", "scheduler/schedule/",
		"scheduler/internal/alert/ledger/", "scheduler/internal/alert/notify/", "scheduler/internal/auth/", "scheduler/internal/core/",
		"scheduler/internal/service/", "scheduler/internal/logs/reading.go", "scheduler/internal/diskguard/guard.go:Room",
		"scheduler/internal/engine/call.go", "scheduler/internal/engine/status.go",
	}
	// starting are the places that say what a start waits for. Their errors end it, and go to the log.
	starting = []string{"scheduler/bus.go:waitForNATS", "scheduler/internal/embedded/founding.go:consider"}
	exempt   = []string{
		// These have their own Chinese, and their own tests.
		"subjects/job/reason.go", "scheduler/schedule/english",
		// These answer programs, and never the console.
		"scheduler/internal/httpapi/", "scheduler/internal/xxlapi/", "scheduler/internal/outputs/", "scheduler/internal/core/declare.go",
		// These stop a scheduler from starting, and go to its log.
		"scheduler/internal/auth/admin.go", "scheduler/internal/auth/sso.go:Validate",
		"scheduler/internal/core/fold.go", "scheduler/internal/core/leader.go:NewLeader",
	}
	// notMessages are marks and names.
	notMessages = []string{
		"not found", "its name", "[jetjob] ", "… [cut from %d bytes]", "jan feb mar apr may jun jul aug sep oct nov dec",
	}
)

// A written is a string of the source, as a format.
type written struct {
	place, format string
	refused       bool // it is within a job.Refuse or a job.FieldError
	wrapped       bool // it is within a fmt.Errorf
}

func (w written) isIn(places ...string) bool {
	return slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(w.place, place) })
}

var (
	word = regexp.MustCompile(`[a-zA-Z][a-z]`)
	// notForPeople are the calls that take patterns, header values, and lines for the scheduler's log.
	notForPeople = regexp.MustCompile(`^panic$|^regexp\.|^zap\.|[hH]eader(\(\))?\.Set$|[lL]og(ger)?\.(Debug|Info|Warn|Error)$`)
)

// isMessage is true of two words or more, and of whatever wraps an error.
func (w written) isMessage() bool {
	return strings.Contains(w.format, " ") && !slices.Contains(notMessages, w.format) &&
		(word.MatchString(verb.ReplaceAllString(w.format, " ")) || strings.Contains(w.format, "%w") || w.refused && strings.Contains(w.format, "%v"))
}

// formatOf gives a literal, or a sum with a literal in it, with %s for the other terms.
func formatOf(e ast.Expr) (format string, ok bool) {
	switch e := e.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil && e.Kind == token.STRING {
			return text, true
		}
	case *ast.BinaryExpr:
		left, leftOK := formatOf(e.X)
		right, rightOK := formatOf(e.Y)
		if e.Op == token.ADD && (leftOK || rightOK) {
			return left + right, true
		}
	}
	return "%s", false
}

func writtenAt(file string, e ast.Expr, around []ast.Node) (w written, ok bool) {
	if w.format, ok = formatOf(e); !ok {
		return w, false
	}
	w.place = file + ":"
	for _, n := range around {
		switch n := n.(type) {
		case *ast.FuncDecl:
			w.place += n.Name.Name
		case *ast.CompositeLit:
			w.refused = w.refused || n.Type != nil && slices.Contains([]string{"job.FieldError", "job.RefusalError"}, types.ExprString(n.Type))
		case *ast.AssignStmt:
			if n.Tok == token.ADD_ASSIGN {
				w.format = "%s" + w.format
			}
		case *ast.CallExpr:
			called := types.ExprString(n.Fun)
			w.refused = w.refused || called == "job.Refuse"
			w.wrapped = w.wrapped || called == "fmt.Errorf"
			if called == "fmt.Sprint" && len(n.Args) == 2 && n.Args[0] == e {
				w.format += "%s"
			}
			if called == "strings.Join" && n.Args[1] == e {
				w.format = "%s" + w.format + "%s"
			}
			ok = ok && !notForPeople.MatchString(called)
		case *ast.Field, *ast.ImportSpec:
			ok = false
		}
	}
	return w, ok
}

func parseSource(t *testing.T, patterns ...string) map[string]*ast.File {
	const root = "../../../"
	parsed := map[string]*ast.File{}
	for _, pattern := range patterns {
		files, err := filepath.Glob(root + pattern + "/*.go")
		require.NoError(t, err)
		require.NotEmpty(t, files)
		for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
			tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
			require.NoError(t, err)
			parsed[strings.TrimPrefix(filepath.ToSlash(file), root)] = tree
		}
	}
	return parsed
}

func allWritten(t *testing.T) (all []written) {
	for file, tree := range parseSource(t, "subjects/*", "scheduler", "scheduler/*", "scheduler/internal/*", "scheduler/internal/*/*") {
		ast.PreorderStack(tree, nil, func(n ast.Node, around []ast.Node) bool {
			e, isExpr := n.(ast.Expr)
			if !isExpr || isSum(around[len(around)-1]) && (isSum(n) || isLiteral(n)) {
				return true // it is part of a sum that has been taken
			}
			if w, ok := writtenAt(file, e, around); ok {
				all = append(all, w)
			}
			return true
		})
	}
	return all
}

func isSum(n ast.Node) bool {
	sum, ok := n.(*ast.BinaryExpr)
	return ok && sum.Op == token.ADD
}

func isLiteral(n ast.Node) bool {
	_, ok := n.(*ast.BasicLit)
	return ok
}

var precision = regexp.MustCompile(`%\.\d+`)

// shapeOf is the same for formats that write the same.
func shapeOf(format string) string {
	return strings.NewReplacer("%v", "%s", "%w", "%s").Replace(precision.ReplaceAllString(format, "%"))
}

func TestEveryMessageInTheSourceIsTranslatedAndTheReverse(t *testing.T) {
	translated, inSource := map[string]bool{}, map[string]bool{}
	for _, phrases := range books() {
		for _, p := range phrases {
			translated[shapeOf(p.format)] = true
		}
	}
	all := allWritten(t)
	for _, w := range all {
		shape := shapeOf(w.format)
		inSource[shape] = true
		shown := w.isIn(speaking...) || w.refused && w.isIn("scheduler/internal/") || !w.wrapped && w.isIn(starting...)
		if shown && w.isMessage() && !w.isIn(exempt...) && !translated[shape] {
			t.Errorf("%s: %q has no Chinese: add it to a file in scheduler/internal/words/phrases", w.place, w.format)
		}
	}
	for shape := range translated {
		if !inSource[shape] {
			t.Errorf("%q is no longer in the source: reword or remove it in scheduler/internal/words/phrases", shape)
		}
	}
	for _, place := range slices.Concat(speaking, starting, exempt) {
		assert.True(t, slices.ContainsFunc(all, func(w written) bool { return w.isMessage() && w.isIn(place) }), "%s has no messages any more", place)
	}
}

// Package jobfile's messages have no Chinese, as only the command line reads job files.
func TestTheConsoleReadsNoJobFile(t *testing.T) {
	for file, tree := range parseSource(t, "scheduler/internal/console", "scheduler/internal/service") {
		for n := range ast.Preorder(tree) {
			if name, ok := n.(*ast.SelectorExpr); ok {
				assert.NotContains(t, types.ExprString(name), "jobfile.Read", "%s: count scheduler/jobfile as speaking, and translate it", file)
			}
		}
	}
}
