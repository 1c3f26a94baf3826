package worker

import "runtime/debug"

const modulePath = "github.com/jetjob/jetjob"

// Version is that of the jetjob module in this program, or "(devel)" if the build does not say.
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
