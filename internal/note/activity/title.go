package activity

import "strings"

// PersonsWords returns a prompt without the context that an editor or a harness has put before it.
func PersonsWords(prompt string) string {
	prompt = strings.TrimSpace(prompt)
	if strings.HasPrefix(prompt, "# Context from my IDE setup:") {
		_, prompt, _ = strings.Cut(prompt, "\n## My request for Codex:")
		return strings.TrimSpace(prompt)
	}
	for strings.HasPrefix(prompt, "<ide_") || strings.HasPrefix(prompt, "<system-reminder>") {
		tag, _, _ := strings.Cut(prompt[1:], ">")
		_, rest, closed := strings.Cut(prompt, "</"+tag+">")
		if !closed {
			break
		}
		prompt = strings.TrimSpace(rest)
	}
	return prompt
}
