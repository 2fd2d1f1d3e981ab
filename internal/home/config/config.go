// Package config reads config.toml and chooses a directory's server.
package config

import (
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/note"
)

// Embedded is the URL of the server inside the byline home.
const Embedded = "embedded"

// Teardown is what happens to an account once it is closed and archived.
type Teardown string

// The teardown modes.
const (
	Deactivate Teardown = "deactivate" // and delete after the retention
	Delete     Teardown = "delete"     // when its session ends
	Keep       Teardown = "keep"
)

// Feedback is what the hook does about an answer whose claim is not backed.
type Feedback string

// The kinds of feedback.
const (
	Tell     Feedback = "tell"      // tell a subagent's parent, or the person
	SendBack Feedback = "send-back" // first send the agent back, once
	Off      Feedback = "off"
)

// Config is a validated configuration with its defaults filled in.
type Config struct {
	Evidence bool
	Answers  bool
	Feedback Feedback
	Checks   []note.DeclaredCheck
	Servers  []Server // exactly one has no Dirs: the default
	Webhooks []Webhook
	Sources  []Source

	// Exclude is the folders whose sessions are left out. Ask Excludes.
	Exclude    []string
	ExcludeAll bool // only LoadExclusions sets it
}

// Server is a PDS and the policy for accounts on it.
type Server struct {
	URL           string // Embedded, or an origin in canonical form
	Dirs          []string
	InviteCode    string
	AdminPassword string
	Teardown      Teardown
	Retention     time.Duration
	Lazy          bool // provision at the first scrobble, not at the start
	Review        bool
	Operator      string // the person whose agents these are, as the first label of a handle
	Project       string // the label to publish in place of the path
	ShareVerdicts bool   // publish the verdict on each final answer that claims
	Team          bool   // read the others on this server

	Root    string // the one of Dirs by which it was chosen
	implied bool   // the default of a config that writes none
}

// Webhook is an endpoint that is told of events.
type Webhook struct {
	URL          string   `toml:"url"`
	Secret       string   `toml:"secret"`
	Events       []string `toml:"events"` // none means all
	AllowPrivate bool     `toml:"allow_private"`
}

// The closed set of webhook events.
const (
	AgentOpened       = "agent.opened"
	AgentClosed       = "agent.closed"
	ScrobbleHeld      = "scrobble.held"
	ScrobblePublished = "scrobble.published"
	ScrobbleDiscarded = "scrobble.discarded"
	StampRefused      = "stamp.refused"
	RunSucceeded      = "run.succeeded"
	RunFailed         = "run.failed"
	WebhookTest       = "webhook.test"
)

func defaultServer(url string) Server {
	return Server{URL: url, Teardown: Deactivate, Retention: 720 * time.Hour}
}

// CanDelete reports whether byline has the right to delete accounts on s.
func (s Server) CanDelete() bool { return s.URL == Embedded || s.AdminPassword != "" }

// ServerFor returns the server with the longest directory that contains the
// first of dirs to match any, or else the default server.
func (c *Config) ServerFor(dirs ...string) Server {
	server, _ := choose(c.Servers, dirs)
	return server
}

// ServerAt is ServerFor among the tables for url, and reports whether one of them
// covers dirs. If none does, only the credentials that it returns mean anything.
func (c *Config) ServerAt(url string, dirs ...string) (_ Server, covered bool) {
	tables := slices.DeleteFunc(slices.Clone(c.Servers), func(s Server) bool { return s.URL != url })
	if server, ok := choose(tables, dirs); ok {
		return server, true
	}
	return append(tables, defaultServer(url))[0], false
}

// TeamServers lists the URLs of the servers on which the others are read.
func (c *Config) TeamServers() []string {
	var urls []string
	for _, s := range c.Servers {
		if s.Team && !slices.Contains(urls, s.URL) {
			urls = append(urls, s.URL)
		}
	}
	return urls
}

// Has reports whether url is one of the servers.
func (c *Config) Has(url string) bool {
	return slices.ContainsFunc(c.Servers, func(s Server) bool { return s.URL == url })
}

func choose(servers []Server, dirs []string) (best Server, ok bool) {
	longest := -1
	for _, dir := range dirs {
		for _, s := range servers {
			for _, s.Root = range s.Dirs {
				if n := match(s.Root, dir); n > longest {
					best = s
					longest = n
				}
			}
		}
		if longest >= 0 {
			return best, true
		}
	}
	if i := slices.IndexFunc(servers, func(s Server) bool { return len(s.Dirs) == 0 }); i >= 0 {
		return servers[i], true
	}
	return Server{}, false
}

// Overrules reports whether s is a written table at least as narrow as the one
// that was chosen by root.
func (s Server) Overrules(root string) bool {
	if s.implied {
		return false
	}
	return root == "" || s.Root != "" && contains(root, s.Root)
}
