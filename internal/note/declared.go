package note

// DeclaredCheck is a check that byline cannot know by itself, as a [[check]]
// table of the config declares it.
type DeclaredCheck struct {
	Command string `toml:"command"` // its leading words
	Kind    Kind   `toml:"kind"`
}
