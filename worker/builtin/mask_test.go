package builtin

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMaskCoversOverlapsAndOtherSpellings(t *testing.T) {
	m := secrets{"A": "abcd", "B": "cdef", "C": `p&ss "w"`, "D": "{\n  private\n}"}.mask()
	require.Equal(t, "1 *** 2 *** 3 *** 4 { *** }", m.text(`1 abcdef 2 p%26ss+%22w%22 3 p&ss \"w\" 4 { private }`))
}

func TestASecretIsMaskedWhereverWritesAndLongLinesBreak(t *testing.T) {
	const secret = "s3cret-value"
	for _, size := range []int{1, 5, 4096, maxLineBytes} {
		for offset := maxLineBytes - 2*len(secret); offset < maxLineBytes+2*len(secret); offset += 3 {
			before, after := strings.Repeat(".", offset), strings.Repeat(",", 2*maxLineBytes)
			var got strings.Builder
			w := lineWriter{mask: mask{secret}, emit: func(line string) { got.WriteString(line) }}
			for piece := range slices.Chunk([]byte(before+secret+after), size) {
				_, _ = w.Write(piece)
				if len(w.pending) > maxLineBytes+2*len(secret) {
					t.Fatalf("%d bytes are held", len(w.pending))
				}
			}
			w.flush()
			require.Equal(t, before+maskText+after, got.String())
		}
	}
}

func TestAllowList(t *testing.T) {
	list, err := parseAllowList([]string{"API.example.com", "*.example.org:443", "[::1]:8080"})
	require.NoError(t, err)
	for address, allowed := range map[string]bool{
		"http://api.example.com:81/x":         true,
		"http://Api.Example.com./":            true,
		"https://a.b.example.org":             true,
		"http://[::1]:8080":                   true,
		"http://a.example.org":                false,
		"https://example.org":                 false,
		"https://notexample.org":              false,
		"http://api.example.com.example.net":  false,
		"http://api.example.com@example.net/": false,
	} {
		target, err := url.Parse(address)
		require.NoError(t, err)
		require.Equal(t, allowed, list.check(target) == nil, address)
	}
}
