package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/note"
)

const maxSize = 1 << 20

// file is config.toml as written.
type file struct {
	Evidence bool                 `toml:"evidence"`
	Answers  bool                 `toml:"answers"`
	Feedback string               `toml:"feedback"`
	Exclude  []string             `toml:"exclude"`
	Check    []note.DeclaredCheck `toml:"check"`
	Server   []serverTable        `toml:"server"`
	Webhook  []Webhook            `toml:"webhook"`
	Source   []sourceTable        `toml:"source"`
}

type serverTable struct {
	URL           string   `toml:"url"`
	Dirs          []string `toml:"dirs"`
	InviteCode    string   `toml:"invite_code"`
	AdminPassword string   `toml:"admin_password"`
	Teardown      *string  `toml:"teardown"`
	Retention     *string  `toml:"retention"`
	Provision     *string  `toml:"provision"`
	Review        bool     `toml:"review"`
	Operator      string   `toml:"operator"`
	Project       string   `toml:"project"`
	Share         *string  `toml:"share"`
	Team          bool     `toml:"team"`
}

// Load reads the file at path. A missing file gives the defaults; any other
// fault is an error, which never quotes a secret.
func Load(path string) (*Config, error) {
	f := file{Evidence: true, Answers: true, Feedback: string(Tell)}
	err := f.read(path)
	if err == nil {
		var c *Config
		if c, err = f.validate(); err == nil {
			return c, nil
		}
	}
	return nil, fmt.Errorf("bad config %s: %w", path, err)
}

func (f *file) read(path string) error {
	// Lstat, because a link to a missing file is a fault and not "no config".
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	data, err := readFile(path)
	if err != nil {
		return err
	}
	return explain(toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(f), reflect.TypeFor[file]())
}

// readFile returns a file's text as UTF-8.
func readFile(path string) ([]byte, error) {
	data, err := disk.Read(path, maxSize)
	if err != nil {
		return nil, err
	}
	return asUTF8(data)
}

func asUTF8(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// explain gives a decoding error its position, without the source line that
// the library would quote: that line may hold a password.
func explain(err error, top reflect.Type) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("line %d: unknown key %q; the keys here are %s", line, strings.Join(first.Key(), "."), keysBeside(first.Key(), top))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := bad.Position()
		if found, field, ok := strings.Cut(err.Error(), " into struct field "); ok { // Go's names mean nothing to a user
			want := map[string]string{"bool": "true or false", "string": "a quoted string", "[]string": `a list such as ["a"]`, "map[string]string": `a table such as { NAME = "value" }`}
			err = fmt.Errorf("%s: want %s", found, cmp.Or(want[field[strings.LastIndex(field, " ")+1:]], "a table in double brackets"))
		}
		if key := bad.Key(); len(key) > 0 {
			return fmt.Errorf("line %d, column %d: %s: %w", line, column, strings.Join(key, "."), err)
		}
		return fmt.Errorf("line %d, column %d: %w", line, column, err)
	}
	return err
}

// keysBeside lists the keys of the table that holds a key, in a file of the type given.
func keysBeside(key toml.Key, table reflect.Type) string {
	for field := range table.Fields() {
		isTable := field.Type.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct
		if isTable && len(key) > 1 && slices.Contains(key, field.Tag.Get("toml")) {
			table = field.Type.Elem()
			break
		}
	}
	var names []string
	for field := range table.Fields() {
		names = append(names, field.Tag.Get("toml"))
	}
	return strings.Join(names, ", ")
}
