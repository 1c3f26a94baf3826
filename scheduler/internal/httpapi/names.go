package httpapi

import (
	"path"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

// newSchemas adds its package to the name of a type whose name another has taken. huma would panic.
func newSchemas() huma.Registry {
	packages := map[string]string{} // by name
	return huma.NewMapRegistry("#/components/schemas/", func(t reflect.Type, hint string) string {
		for t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		name := huma.DefaultSchemaNamer(t, hint)
		if t.Kind() != reflect.Struct {
			return name
		}
		if first, taken := packages[name]; taken && first != t.PkgPath() {
			return path.Base(t.PkgPath()) + "." + name
		}
		packages[name] = t.PkgPath()
		return name
	})
}
