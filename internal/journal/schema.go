package journal

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/byline-dev/byline/internal/base/sqlite"
)

// schemaFiles has a file for each topic. They run in the order of their names,
// so an index or a trigger belongs in the file of the table that it is on.
//
// In all of them, a time is microseconds since 1970, and an empty string or a
// zero means unknown.
//
//go:embed schema/*.sql
var schemaFiles embed.FS

// backfills finish the upgrade from version 1. They run in order, after the old
// rows have been copied into the current schema. One is needed only where a new
// column's default, or an empty new table, would be wrong for those rows.
func backfills() []sqlite.Step {
	return []sqlite.Step{
		judgeOldEntries,
		assumeOldEntriesPruned,
		sqlite.SQL(addSessions),
	}
}

// Schema returns the journal's current schema, and the way to it from older ones.
func Schema() sqlite.Schema {
	// Reading embedded files cannot fail.
	names, _ := fs.Glob(schemaFiles, "schema/*.sql")
	var create strings.Builder
	for _, name := range names {
		script, _ := schemaFiles.ReadFile(name)
		create.Write(script)
		create.WriteString("\n;\n")
	}
	create.WriteString(useSmallPages)
	return sqlite.Schema{
		Create:   create.String(),
		Upgrades: []sqlite.Step{sqlite.Rebuild(create.String(), backfills()...)},
	}
}
