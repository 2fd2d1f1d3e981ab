package journal

import "github.com/byline-dev/byline/internal/home/config"

// InForce returns the table that governs an account whose last policy was p.
//
// Deleting cannot be undone. So an account that merely falls to a broader table,
// as when the config or a link in dirs goes missing, is deleted no sooner for that.
func (p Policy) InForce(cfg *config.Config) config.Server {
	server, covered := cfg.ServerAt(p.Server, p.Dir, p.Checkout)
	if covered && server.Overrules(p.Root) {
		return server
	}
	before := server
	before.Root, before.Teardown, before.Retention = p.Root, p.Teardown, p.Retention
	if !covered || before.Lifetime() > server.Lifetime() {
		return before
	}
	return server
}
