// Package release tells which jetjob a program was built from.
package release

import "runtime/debug"

const modulePath = "github.com/jetjob/jetjob"

// Version is that of the jetjob module in this program, as the Go toolchain stamped it: a tag, or
// else the time and hash of a commit. It is "(devel)" if the build does not say.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
