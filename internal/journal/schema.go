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

// An older journal is rebuilt in the current schema, and keeps each value whose
// table and column are still there. So a new column needs a default. Where that
// default, or an empty new table, would be wrong for old rows, a backfill mends
// it. Backfills run in order, and can read each old table as old_NAME.
//
// Each list is all that runs for its version.
var (
	backfillsFromVersion1 = []sqlite.Step{
		judgeOldEntries,
		assumeOldEntriesPruned,
		sqlite.SQL(addSessions),
		sqlite.SQL(addAlarms),
	}
	backfillsFromVersion2 = []sqlite.Step{
		sqlite.SQL(addAlarms),
		sqlite.SQL(markUnfinished),
	}
)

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
		Create: create.String(),
		Upgrades: []sqlite.Step{
			sqlite.Rebuild(create.String(), backfillsFromVersion1...),
			sqlite.Rebuild(create.String(), backfillsFromVersion2...),
		},
	}
}
