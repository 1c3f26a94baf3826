package words

import (
	"cmp"
	_ "embed"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v4"
)

// A refusal is English text by the time that it has crossed from the leader, so its translation is
// found by the format that wrote it. In the Chinese, $1 stands for the first verb's value,
// and ${t1} for its translation.
//
//go:embed refusals.zh.yaml
var refusalFile []byte

type refusal struct {
	format, chinese string
	pattern         *regexp.Regexp
}

var refusals = sync.OnceValue(func() (all []refusal) {
	var byFormat map[string]string
	if err := yaml.Unmarshal(refusalFile, &byFormat); err != nil {
		panic(err)
	}
	verb := regexp.MustCompile(`%(\\\.\d+)?[sdqvw]`)
	for format, chinese := range byFormat {
		pattern := verb.ReplaceAllStringFunc(regexp.QuoteMeta(format), func(verb string) string {
			return cmp.Or(map[byte]string{'d': `(-?\d+)`, 'q': `(".*")`}[verb[len(verb)-1]], `(.*?)`)
		})
		all = append(all, refusal{format, chinese, regexp.MustCompile(`(?s)^` + pattern + `$`)})
	}
	// The longer format is the more particular.
	slices.SortFunc(all, func(a, b refusal) int { return cmp.Or(len(b.format)-len(a.format), cmp.Compare(a.format, b.format)) })
	return all
})

// Refusal words the message of a refusal. One that has no translation stays in English.
func (l Language) Refusal(message string) string {
	if l != Chinese {
		return message
	}
	for _, r := range refusals() {
		if values := r.pattern.FindStringSubmatch(message); values != nil {
			return os.Expand(r.chinese, func(name string) string {
				number, nested := strings.CutPrefix(name, "t")
				n, _ := strconv.Atoi(number)
				if nested {
					return l.Refusal(values[n])
				}
				return values[n]
			})
		}
	}
	return message
}
