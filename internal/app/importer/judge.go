package importer

import (
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

type timeline struct{}

func (t *timeline) add(r *harness.Record, cfg *config.Config) {}
func (t *timeline) addAnswer(a *journal.PastAnswer)           {}
func (t *timeline) judge(map[state.Key]*pastAgent)            {}
func verdictOf(journal.PastAnswer) *note.Verdict              { return nil }
