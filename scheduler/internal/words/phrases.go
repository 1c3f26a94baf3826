package words

import (
	"cmp"
	"embed"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/jetjob/jetjob/subjects/job"
)

// A refusal is English text by the time that it has crossed from the leader, so its translation is
// found by the format that wrote it. The tests hold these files to the formats in the source.
//
// In the Chinese, $1 is the first verb's value as it is. ${t1}, ${p1} and ${n1} are its translation
// as a refusal, a part or a note, and ${s1} as a status.
//
//go:embed phrases/*.yaml
var phraseFiles embed.FS

// A book is the phrases of one file, named by the letter that asks for them.
type book string

const (
	refusals book = "t"
	parts    book = "p"
	notes    book = "n"
	audited  book = "a"
)

type phrase struct {
	format, chinese string
	pattern         *regexp.Regexp
}

var books = sync.OnceValue(func() map[book][]phrase {
	return map[book][]phrase{refusals: readPhrases("refusals"), parts: readPhrases("parts"), notes: readPhrases("notes"), audited: readPhrases("audit")}
})

var verb = regexp.MustCompile(`%(?:\.\d+)?[sdqvw]`)

func readPhrases(name string) (all []phrase) {
	data, _ := phraseFiles.ReadFile("phrases/" + name + ".zh.yaml") // it is embedded
	var byFormat map[string]string
	if err := yaml.Unmarshal(data, &byFormat); err != nil {
		panic(fmt.Errorf("%s: %w", name, err))
	}
	for format, chinese := range byFormat {
		all = append(all, phrase{format, chinese, patternOf(format, chinese)})
	}
	// The format with more words of its own is the more particular.
	own := func(p phrase) int { return len(verb.ReplaceAllString(p.format, "")) }
	slices.SortFunc(all, func(a, b phrase) int { return cmp.Or(own(b)-own(a), cmp.Compare(a.format, b.format)) })
	return all
}

// patternOf matches what a format can write. Context is put before a message with ": ", so only a
// quotation or a message within the message may hold that: no other value can swallow a context.
func patternOf(format, chinese string) *regexp.Regexp {
	between := verb.Split(format, -1)
	pattern := regexp.QuoteMeta(between[0])
	for i, v := range verb.FindAllString(format, -1) {
		value := `((?:[^:]|:\S)*?)`
		switch {
		case strings.HasSuffix(v, "d"):
			value = `(-?\d+)`
		case strings.HasSuffix(v, "q"):
			value = `("(?:[^"\\]|\\.)*")`
		case pattern != "" && strings.Contains(chinese, fmt.Sprintf("${%s%d}", refusals, i+1)):
			value = `(.*?)`
		}
		pattern += value + regexp.QuoteMeta(between[i+1])
	}
	return regexp.MustCompile(`(?s)^` + pattern + `$`)
}

func (b book) find(text string) (found phrase, values []string) {
	for _, p := range books()[b] {
		if values := p.pattern.FindStringSubmatch(text); values != nil {
			return p, values
		}
	}
	return phrase{}, nil
}

// maxNesting is beyond any message of ours, and bounds the work on text from outside.
const maxNesting = 40

// translate leaves as it is what it does not know, and reports whether it knew all.
func (b book) translate(text string, depth int) (chinese string, whole bool) {
	p, values := b.find(text)
	if values == nil || depth > maxNesting {
		return text, false
	}
	whole = true
	chinese = os.Expand(p.chinese, func(name string) string {
		n, _ := strconv.Atoi(name[len(name)-1:])
		switch within := book(name[:len(name)-1]); within {
		case "":
			return values[n]
		case "s":
			return Chinese.statusNamed(values[n])
		default:
			value, known := within.translate(values[n], depth+1)
			whole = whole && known
			return value
		}
	})
	if b == refusals && !isChinese(chinese) {
		return text, false // only its punctuation looked like ours
	}
	return chinese, whole
}

func isChinese(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

// Refusal words the message of a refusal, or the problem of a scheduler or a channel.
// Whatever it quotes from outside stays as it is.
func (l Language) Refusal(message string) string {
	if l == Chinese {
		message, _ = refusals.translate(message, 0)
	}
	return l.CutMark(message)
}

// Note words a note, the error of a run or a notice in a log, if jetjob itself wrote all of it.
// The words of people and handlers stay as they are.
func (l Language) Note(text string) string {
	if l == Chinese {
		if chinese, whole := notes.translate(text, 0); whole {
			text = chinese
		}
	}
	return l.CutMark(text)
}

// Audited words the target of an audit entry, or a note that only jetjob can have written.
func (l Language) Audited(text string) string {
	if l == Chinese {
		text, _ = audited.translate(text, 0)
	}
	return text
}

var cutMark = regexp.MustCompile(`… \[cut from (\d+) bytes]`)

// CutMark words the mark that job.Cut leaves, and nothing else of the text.
func (l Language) CutMark(text string) string {
	if l == Chinese {
		return cutMark.ReplaceAllString(text, "…［已截断，原有 ${1} 字节］")
	}
	return text
}

// statusNamed words a name if it is that of a status.
func (l Language) statusNamed(name string) string {
	if slices.Contains(job.Statuses, job.Status(name)) {
		return l.Status(job.Status(name))
	}
	return name
}
