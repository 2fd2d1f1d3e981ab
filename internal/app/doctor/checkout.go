package doctor

import (
	"context"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence/ledger"
	"github.com/byline-dev/byline/internal/home/config"
)

// checkCheckout looks at the repository that doctor is run in, as the hook would.
func (e *exam) checkCheckout(context.Context) {
	root := git.Locate(e.place.Cwd).Worktree
	if root == "" || e.unusable || e.config == nil || !e.config.Evidence || e.config.Excludes(root) {
		return
	}
	l := ledger.Open(e.home)
	if why := l.Unseen(root); why != "" {
		e.add(Warn, "mend that, so that `git status` works there and is quick", "byline cannot see the code in %s, so claims about it are unclear: %s", root, why)
		return
	}
	if _, _, err := l.Project(root); err != nil {
		e.add(Warn, "correct "+config.ProjectFile+" on the main branch; until then `byline check` accepts no commit", "%v", err)
	}
	e.passIfNoFinding("byline can see the code in %s", root)
}
