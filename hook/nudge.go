package hook

import "github.com/byline-dev/byline/internal/note"

// Nudge tells an agent about the scrobble tool. It is both the context given at
// an agent's start and the tool's description.
const Nudge = note.Nudge
