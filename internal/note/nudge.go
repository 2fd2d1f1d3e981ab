package note

// Nudge tells an agent about the scrobble tool. It is both the context given at
// an agent's start and the tool's description.
const Nudge = "The scrobble tool (MCP server vibescrobble) posts a short status note under your own name. " +
	"If you have it, use it when your intent changes, and once more for the result: a sentence in `text`, an `emoji` if you like, and no other argument. " +
	"Notes may be public, so put no secrets or private details in them. " +
	"Each note shows whether your checks passed on the current code."

// Excluded takes the place of Nudge, and of any answer, in a project that the user has left out.
const Excluded = "The user has left this project out of byline (`exclude` in its config.toml), so it takes no notes or waits from here. " +
	"Carry on without byline's tools."
