package console

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"sync"
)

//go:embed static
var staticFiles embed.FS

// staticVersion is in the path of every static file, so that browsers may keep them for good.
var staticVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(staticFiles, "static/*") // the pattern is valid, and the files are in the binary
	for _, name := range names {
		content, _ := staticFiles.ReadFile(name)
		sum.Write(content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

func staticPath(file string) string { return "/static/" + staticVersion() + "/" + file }

func serveStatic(w http.ResponseWriter, r *http.Request) {
	// During an upgrade, a page of another release may ask. It must not keep this release's file.
	cache := "no-store"
	if r.PathValue("version") == staticVersion() {
		cache = "public, max-age=31536000, immutable"
	}
	w.Header().Set("Cache-Control", cache)
	http.ServeFileFS(w, r, staticFiles, "static/"+r.PathValue("file"))
}
