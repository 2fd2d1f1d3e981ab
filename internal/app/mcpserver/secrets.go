package mcpserver

import (
	"fmt"

	"github.com/byline-dev/byline/internal/base/secret"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// refuseSecrets fails if a note holds a secret. The error names only its kind.
func refuseSecrets(scanner secret.Scanner, s *stamp.Stamp) error {
	for _, text := range []string{s.Text, s.Emoji} {
		if found := scanner.Find(text); len(found) > 0 {
			return fmt.Errorf("the note holds what looks like a secret (%s), and notes are published: say it again without the value", found[0].Kind)
		}
	}
	return nil
}
