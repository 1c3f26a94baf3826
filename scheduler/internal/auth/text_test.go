package auth

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyAWholeCredentialIsParsed(t *testing.T) {
	id, text := mint(Session)
	kind, parsed := parse(text)
	assert.Equal(t, []any{Session, id, true}, []any{kind, parsed, InDirectory(text)})
	for _, wrong := range []string{
		"", id, text[:len(text)-1], text + "\n", text + "_A", text + strings.Repeat("A", 40), strings.ToLower(text),
		strings.Replace(text, id, id[1:], 1), strings.Replace(text, id, id[2:]+".>", 1), "jjw" + text[3:], " " + text,
	} {
		assert.False(t, InDirectory(wrong), "%q", wrong)
	}
}
