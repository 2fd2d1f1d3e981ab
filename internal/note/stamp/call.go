package stamp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/byline-dev/byline/internal/note"
)

// ErrForged marks arguments that claim provenance which the harness did not give.
var ErrForged = errors.New("forged stamp")

// Call is the arguments of a scrobble call. The hook and the server both read
// them through Parse, so they cannot disagree on what a call says.
type Call struct {
	Stamp
	// Invalid says what is wrong with the arguments that are the model's to give.
	Invalid error
	// Claims is whether any reserved argument is present.
	Claims bool

	raw string
}

// Parse reads a JSON object. It fails, with ErrForged, on a repeated key and on
// a reserved argument that no stamp could have.
func Parse(arguments string) (*Call, error) {
	c := &Call{raw: arguments}
	err := members(gjson.Parse(arguments), func(key string, value gjson.Result) error {
		if strings.HasPrefix(key, "_") {
			c.Claims = true
			return c.setReserved(key, value)
		}
		switch {
		case key == "text" && value.Type == gjson.String:
			c.Text = value.Str
		case key == "emoji" && (value.Type == gjson.String || value.Type == gjson.Null):
			c.Emoji = value.Str
		case key == "text" || key == "emoji":
			c.Invalid = fmt.Errorf("%s must be a string", key)
		default:
			c.Invalid = fmt.Errorf("unknown argument %.40q: pass only text and emoji", key)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

func members(object gjson.Result, visit func(string, gjson.Result) error) error {
	seen := map[string]bool{}
	for key, value := range object.ForEach {
		if seen[key.Str] {
			return forged(key.Str, "is repeated")
		}
		seen[key.Str] = true
		if err := visit(key.Str, value); err != nil {
			return err
		}
	}
	return nil
}

func forged(key, why string) error { return fmt.Errorf("%w: %.40q %s", ErrForged, key, why) }

func (c *Call) setReserved(key string, value gjson.Result) error {
	if key != verificationKey {
		return setString(c.fields(), key, value)
	}
	if !value.IsObject() {
		return forged(key, "is not an object")
	}
	v := new(note.Verification)
	c.Verification = v
	fields := []field{{"status", (*string)(&v.Status)}, {"kind", (*string)(&v.Kind)}, {"scope", (*string)(&v.Scope)}, {"command", &v.Command}}
	err := members(value, func(key string, value gjson.Result) error {
		if key == "own" && value.IsBool() {
			v.Own = new(value.Bool())
			return nil
		}
		return setString(fields, key, value)
	})
	if err != nil {
		return forged(key, "is not in the form that byline writes")
	}
	return nil
}

func setString(fields []field, key string, value gjson.Result) error {
	i := slices.IndexFunc(fields, func(f field) bool { return f.key == key })
	if i < 0 {
		return forged(key, "is reserved")
	}
	if value.Str == "" {
		return forged(key, "has a value that byline never writes")
	}
	*fields[i].value = value.Str
	return nil
}

// AgreesWith fails, with ErrForged, unless each reserved argument in the call
// has the value that it has in truth.
func (c *Call) AgreesWith(truth *Stamp) error {
	want := truth.fields()
	for i, f := range c.fields() {
		if *f.value != "" && *f.value != *want[i].value {
			return forged(f.key, "is not what the harness reports")
		}
	}
	if c.Verification != nil && !c.Verification.SameInStamp(truth.Verification) {
		return forged(verificationKey, "is not what the evidence ledger reports")
	}
	return nil
}

// With returns the call's arguments with s's fields in place of any reserved ones.
// The model's own stay first, where a permission prompt shows them.
func (c *Call) With(s *Stamp) string {
	arguments := setFields(c.raw, s.fields())
	if s.Verification != nil {
		arguments, _ = sjson.Set(arguments, verificationKey, s.Verification.InStamp())
	}
	return arguments
}

// setFields sets members of a JSON object, and removes those whose value is empty.
// sjson fails only on a malformed path, and these paths are constants.
func setFields(object string, fields []field) string {
	for _, f := range fields {
		if *f.value == "" {
			object, _ = sjson.Delete(object, f.key)
		} else {
			object, _ = sjson.Set(object, f.key, *f.value)
		}
	}
	return object
}
