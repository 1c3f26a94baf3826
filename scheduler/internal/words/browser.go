package words

import (
	"net/http"

	"golang.org/x/text/language"
)

// Cookie holds the language that a browser's user has chosen.
const Cookie = "jetjob_language"

// LanguageOf gives the chosen language, or else the first of the browser's that jetjob speaks.
func LanguageOf(r *http.Request) Language {
	var names []string
	if chosen, err := r.Cookie(Cookie); err == nil {
		names = append(names, chosen.Value)
	}
	tags, _, _ := language.ParseAcceptLanguage(r.Header.Get("Accept-Language")) // what cannot be read means English
	for _, tag := range tags {
		base, _ := tag.Base()
		names = append(names, base.String())
	}
	for _, name := range names {
		if l := Language(name); l == English || l == Chinese {
			return l
		}
	}
	return English
}

// Tag names the language as HTML does.
func (l Language) Tag() string {
	if l == Chinese {
		return "zh-CN"
	}
	return "en"
}
