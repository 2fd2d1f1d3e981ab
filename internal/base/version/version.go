// Package version names this build, so that the two binaries can be compared.
package version

import "runtime/debug"

// release is set by the linker: -X .../internal/base/version.release=v1.2.3.
var release string

// String returns the release name, or else the module version that Go recorded.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
