// Package release makes the parts of a release that GoReleaser does not: the
// third-party [Notices] and the [NPM] packages. A [Registry] serves those to a test.
package release

import "runtime"

// NoticesFile is the name of the notices in every archive and package.
const NoticesFile = "THIRD_PARTY_NOTICES.txt"

// Platform is a system and an architecture, as Go names them.
type Platform struct{ OS, Arch string }

// Host is this machine's platform.
var Host = Platform{OS: runtime.GOOS, Arch: runtime.GOARCH}

// Platforms lists those of a release.
var Platforms = []Platform{
	{OS: "darwin", Arch: "amd64"}, {OS: "darwin", Arch: "arm64"},
	{OS: "linux", Arch: "amd64"}, {OS: "linux", Arch: "arm64"},
	{OS: "windows", Arch: "amd64"}, {OS: "windows", Arch: "arm64"},
}

// Node returns the names that Node and npm have for the platform.
func (p Platform) Node() (system, cpu string) {
	system = p.OS
	if system == "windows" {
		system = "win32"
	}
	cpu = p.Arch
	if cpu == "amd64" {
		cpu = "x64"
	}
	return system, cpu
}
