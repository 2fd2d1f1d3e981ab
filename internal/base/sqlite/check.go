package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	engine "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/byline-dev/byline/internal/base/disk"
)

// ErrDamaged marks a file that Check has found to be damaged.
var ErrDamaged = errors.New("is damaged")

// IsDamage reports whether err is SQLite's complaint about a file's content.
func IsDamage(err error) bool {
	code := primaryCode(err)
	return code == codes.SQLITE_CORRUPT || code == codes.SQLITE_NOTADB
}

// extendedCode returns the code of an error from SQLite, or zero for any other.
func extendedCode(err error) int {
	if failure, ok := errors.AsType[*engine.Error](err); ok {
		return failure.Code()
	}
	return 0
}

// primaryCode is extendedCode without the higher bits, which only add detail.
func primaryCode(err error) int { return extendedCode(err) & 0xff }

// Check reads all of the file at path, and blocks no writer. A file that is
// missing or empty is not damaged: Open would start it afresh.
func Check(ctx context.Context, path string, schema Schema) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && info.Size() == 0 {
		return nil
	}
	pool, err := sql.Open("sqlite", dataSource(path))
	if err != nil {
		return err
	}
	defer pool.Close()

	verdict, err := checkIntegrity(ctx, pool, path, schema)
	switch {
	case IsDamage(err):
		return fmt.Errorf("%s %w: %v", path, ErrDamaged, err) //nolint:errorlint // the cause is only told
	case err != nil:
		return explainFull(path, err)
	case verdict != "ok":
		lastLine := verdict[strings.LastIndexByte(verdict, '\n')+1:]
		return fmt.Errorf("%s %w: %s", path, ErrDamaged, lastLine)
	}
	return nil
}

// checkIntegrity returns "ok", or the first fault that SQLite finds.
func checkIntegrity(ctx context.Context, pool *sql.DB, path string, schema Schema) (string, error) {
	version, err := One[int](pool.QueryRowContext(ctx, "PRAGMA user_version"))
	if err != nil {
		return "", err
	}
	if err := disk.CheckFormat(path, version, schema.version()); err != nil {
		return "", err
	}
	hasTables, err := One[bool](pool.QueryRowContext(ctx, "SELECT count(*) > 0 FROM sqlite_schema"))
	if err != nil {
		return "", err
	}
	if hasTables != (version > 0) { // a new file gets both in one transaction
		return "it has lost its version or its schema", nil
	}
	return One[string](pool.QueryRowContext(ctx, "PRAGMA integrity_check(1)"))
}
