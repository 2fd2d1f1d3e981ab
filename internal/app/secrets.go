package app

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/secret"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

// OwnSecrets lists the secrets of a home that no rule could recognise by their
// form. cfg is nil if the config cannot be read.
func OwnSecrets(dir home.Dir, cfg *config.Config) []secret.Known {
	var known []secret.Known
	add := func(kind, value string) { known = append(known, secret.Known{Kind: kind, Value: value}) }
	if key, err := home.LoadKey(dir); err == nil {
		add("byline-install-key", key.Hex())
	}
	if cfg == nil {
		return known
	}
	for _, server := range cfg.Servers {
		add("byline-admin-password", server.AdminPassword)
		add("byline-invite-code", server.InviteCode)
	}
	addSigning := func(value string) {
		add("webhook-secret", value)
		add("webhook-secret", strings.TrimPrefix(value, "whsec_"))
	}
	for _, webhook := range cfg.Webhooks {
		addSigning(webhook.Secret)
	}
	for _, source := range cfg.Sources {
		addSigning(source.Secret)
		for name, value := range source.Env {
			if namesCredential(name) {
				add("source-credential", value)
			}
		}
	}
	return known
}

// namesCredential tells a variable such as GH_TOKEN from one such as GH_HOST.
func namesCredential(name string) bool {
	name = strings.ToUpper(name)
	return slices.ContainsFunc([]string{"TOKEN", "SECRET", "PASSWORD", "KEY"}, func(end string) bool { return strings.HasSuffix(name, end) })
}
