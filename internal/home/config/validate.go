package config

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"
)

func (f *file) validate() (*Config, error) {
	c := &Config{Evidence: f.Evidence, Answers: f.Answers, Webhooks: f.Webhook}
	c.Feedback = Feedback(strings.ToLower(strings.TrimSpace(f.Feedback)))
	if c.Feedback != Tell && c.Feedback != SendBack && c.Feedback != Off {
		return nil, fmt.Errorf("feedback is %.40q: want %q, %q or %q", f.Feedback, Tell, SendBack, Off)
	}
	claimed := map[string]int{} // a directory, or "" for the default, to its server's number
	for i, table := range f.Server {
		s, err := table.validate()
		if err != nil {
			return nil, fmt.Errorf("server %d: %w", i+1, err)
		}
		if s.ShareVerdicts && !f.Answers {
			return nil, fmt.Errorf(`server %d: share = "verdicts" has nothing to publish under answers = false: remove one of them`, i+1)
		}
		if first := claimed[""]; first != 0 && len(s.Dirs) == 0 {
			return nil, fmt.Errorf("servers %d and %d both have no dirs: only one can be the default", first, i+1)
		} else if len(s.Dirs) == 0 {
			claimed[""] = i + 1
		}
		for _, dir := range s.Dirs {
			if first := claimed[dir]; first != 0 && first != i+1 {
				return nil, fmt.Errorf("servers %d and %d both have %q in dirs: keep one", first, i+1, dir)
			}
			claimed[dir] = i + 1
		}
		c.Servers = append(c.Servers, s)
	}
	if claimed[""] == 0 {
		s := defaultServer(Embedded)
		s.implied = true
		c.Servers = append(c.Servers, s)
	}
	for i, w := range f.Webhook {
		if err := w.validate(); err != nil {
			return nil, fmt.Errorf("webhook %d: %w", i+1, err)
		}
		if first := slices.IndexFunc(f.Webhook, func(o Webhook) bool { return o.URL == w.URL }); first < i {
			return nil, fmt.Errorf("webhooks %d and %d have the same url: keep one", first+1, i+1)
		}
	}
	for i, table := range f.Check {
		check, err := validateCheck(table)
		if err != nil {
			return nil, fmt.Errorf("check %d: %w", i+1, err)
		}
		c.Checks = append(c.Checks, check)
	}
	sources, err := validateSources(f.Source)
	if err != nil {
		return nil, err
	}
	c.Sources = sources
	if c.Exclude, err = absoluteFolders("exclude", f.Exclude); err != nil {
		return nil, err
	}
	return c, nil
}

func (t serverTable) validate() (Server, error) {
	origin, err := CanonicalURL(t.URL)
	if err != nil {
		return Server{}, err
	}
	s := defaultServer(origin)
	s.InviteCode = t.InviteCode
	s.AdminPassword = t.AdminPassword
	s.Review = t.Review
	if s.Dirs, err = absoluteFolders("dirs", t.Dirs); err != nil {
		return s, err
	}
	if s.Operator, err = operatorName(t.Operator); err != nil {
		return s, err
	}
	if s.Project, err = projectLabel(t.Project); err != nil {
		return s, err
	}
	if s.Team = t.Team; s.Team {
		s.Teardown = Keep // teammates cannot read a deactivated account
	}
	if t.Teardown != nil {
		if s.Teardown = Teardown(*t.Teardown); !slices.Contains([]Teardown{Deactivate, Delete, Keep}, s.Teardown) {
			return s, fmt.Errorf(`teardown is %q: use "deactivate", "delete" or "keep"`, *t.Teardown)
		}
	}
	if t.Retention != nil {
		if s.Retention, err = time.ParseDuration(*t.Retention); err != nil || s.Retention < 0 {
			return s, fmt.Errorf(`retention is %q: use hours, minutes or seconds, such as "720h" for 30 days`, *t.Retention)
		}
	}
	if t.Share != nil {
		s.ShareVerdicts = *t.Share == "verdicts"
		if !s.ShareVerdicts && *t.Share != "notes" {
			return s, fmt.Errorf(`share is %.40q: use "notes" or "verdicts"`, *t.Share)
		}
	}
	if t.Provision != nil {
		if s.Lazy = *t.Provision == "first-scrobble"; !s.Lazy && *t.Provision != "at-start" {
			return s, fmt.Errorf(`provision is %q: use "at-start" or "first-scrobble"`, *t.Provision)
		}
	}
	return s, nil
}

// CanonicalURL gives the spellings of one origin a single form. Its errors do
// not repeat the URL, which may hold a password.
func CanonicalURL(raw string) (string, error) {
	if raw = strings.TrimSpace(raw); strings.EqualFold(raw, Embedded) {
		return Embedded, nil
	}
	u, err := url.Parse(raw)
	switch {
	case err != nil || !isWebAddress(u):
		return "", errors.New(`url must be "embedded" or look like "https://pds.example.com"`)
	case u.User != nil || goesPastHost(u):
		return "", errors.New("url must have only a scheme, a host and a port")
	case u.Scheme == "http" && !isLoopback(u.Hostname()):
		return "", errors.New("url must use https: credentials go over http only to loopback")
	}
	usual := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usual), nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

func isWebAddress(u *url.URL) bool {
	return u.Hostname() != "" && (u.Scheme == "https" || u.Scheme == "http")
}

func goesPastHost(u *url.URL) bool {
	return strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != ""
}

func (w Webhook) validate() error {
	u, err := url.Parse(w.URL)
	if err != nil || !isWebAddress(u) {
		return errors.New(`url must look like "https://hooks.example.com/byline"`)
	}
	if u.Scheme == "http" && !w.AllowPrivate {
		return errors.New("url must use https unless allow_private = true")
	}
	if err := validateSecret(w.Secret); err != nil {
		return err
	}
	known := []string{AgentOpened, AgentClosed, ScrobbleHeld, ScrobblePublished, ScrobbleDiscarded, StampRefused, RunSucceeded, RunFailed, WebhookTest}
	for _, event := range w.Events {
		if !slices.Contains(known, event) {
			return fmt.Errorf("events has %q: the events are %s", event, strings.Join(known, ", "))
		}
	}
	return nil
}
