// Package words puts statuses, reasons and messages into English or Chinese.
//
// Its catalog has a pair of files for each topic, TOPIC.en.yaml and TOPIC.zh.yaml. The English of
// reasons is not among them: it is job.Reason's own. Nor is that of refusals and notes, which are
// written where they arise: the folder phrases has their Chinese.
package words

import (
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/language"

	"github.com/jetjob/jetjob/subjects/job"
)

// Language is a language that jetjob speaks. Any other value means English.
type Language string

// The languages.
const (
	English Language = "en"
	Chinese Language = "zh"
)

//go:embed catalog/*.yaml
var catalog embed.FS

var bundle = sync.OnceValue(func() *i18n.Bundle {
	b := i18n.NewBundle(language.English)
	b.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	files, _ := fs.Glob(catalog, "catalog/*.yaml") // the pattern is valid
	for _, file := range files {
		if _, err := b.LoadMessageFileFS(catalog, file); err != nil {
			panic(fmt.Errorf("%s: %w", file, err))
		}
	}
	return b
})

// Args fills in a message. Count also picks its plural form. The values stay plain text.
type Args map[string]any

// Say words a message of the catalog. One that is not there comes back as its id.
func (l Language) Say(id string, args Args) string {
	text, _ := i18n.NewLocalizer(bundle(), string(l)).Localize(&i18n.LocalizeConfig{MessageID: id, TemplateData: args, PluralCount: args["Count"]})
	if text == "" {
		return id
	}
	return text
}

// Status words a status.
func (l Language) Status(s job.Status) string { return l.Say("status."+string(s), nil) }

// Reason words why a run waits or did not succeed. The reason may be nil.
func (l Language) Reason(r *job.Reason) string {
	if r == nil || l != Chinese {
		return r.String()
	}
	text := r.Text
	switch r.Code {
	case job.ReasonParent:
		text = l.statusNamed(text)
	case job.ReasonError:
		text = l.Note(text)
	}
	text = l.Say("reason."+string(r.Code), Args{
		"Run": r.Run, "By": r.By, "Text": text, "Names": strings.Join(r.Names, "、"), "Until": r.Until.Format(time.RFC3339),
	})
	if len(r.Shards) == 0 {
		return text
	}
	return l.Say("reason.in_shards", Args{"Shards": strings.ReplaceAll(strings.Trim(fmt.Sprint(r.Shards), "[]"), " ", "、"), "Text": text})
}
