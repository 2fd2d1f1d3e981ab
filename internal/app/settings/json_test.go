package settings

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"
)

func mustParseJSON(t *testing.T, text string) *JSON {
	t.Helper()
	d, err := ParseJSONWithComments([]byte(text))
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return d
}

var layouts = map[string]string{
	`{"a":null}`:       `{"a":{"b":["&"]}}`,
	`{"a":{"b":null}}`: `{"a":{"b":["&"]}}`,
	"{\n  \"a\": {\"b\": [\n    // first\n    1 // one\n  ]}\n} // end": "{\n  \"a\": {\"b\": [\n    // first\n    1, // one\n    \"&\"\n  ]}\n} // end",
	`{"z":"//",/* z */"a":{"b":[/* none */]}}`:                          `{"z":"//",/* z */"a":{"b":[/* none */"&"]}}`,
	"{\"a\":{\"b\":[1 // one\r\n]}}":                                    "{\"a\":{\"b\":[1, // one\r\n\"&\"\r\n]}}",
	"{}\n":                                                              "{\n  \"a\": {\n    \"b\": [\n      \"&\"\n    ]\n  }\n}\n",
	"{\r\n\t\"z\": 1\r\n}":                                              "{\r\n\t\"z\": 1,\r\n\t\"a\": {\r\n\t\t\"b\": [\r\n\t\t\t\"&\"\r\n\t\t]\r\n\t}\r\n}",
	"\ufeff" + `{"z":1.0}`:                                              "\ufeff" + `{"z":1.0,"a":{"b":["&"]}}`,
	`{ "a": { "b": [ 1 , 2 ] } }`:                                       `{ "a": { "b": [ 1 , 2, "&" ] } }`,
	"{\n    \"a\": { }\n}":                                              "{\n    \"a\": {\n        \"b\": [\n            \"&\"\n        ]\n    }\n}",
	`{"a":{"b":[0]},"\u0061":{"b":[  ]}}`:                               `{"a":{"b":[0]},"\u0061":{"b":["&"  ]}}`,
	"{\"z\":\"caf\xe9\",\"a\":{\"b\":[]}}":                              "{\"z\":\"caf\xe9\",\"a\":{\"b\":[\"&\"]}}",
}

func TestAdditionsFollowTheLayout(t *testing.T) {
	for before, want := range layouts {
		d := mustParseJSON(t, before)
		if d.Append("&", "a", "b"); string(d.Bytes()) != want {
			t.Errorf("%q became %q, want %q", before, d.Bytes(), want)
		}
	}
}

func TestRemovingFromAnyPlaceLeavesJSON(t *testing.T) {
	for index, want := range []string{`{"a":[2 , 3]}`, `{"a":[1 , 3]}`, `{"a":[1 , 2]}`} {
		d := mustParseJSON(t, `{"a":[1 , 2 , 3]}`)
		if d.Remove("a", strconv.Itoa(index)); string(d.Bytes()) != want {
			t.Errorf("without element %d: %s, want %s", index, d.Bytes(), want)
		}
	}
}

func TestRemovingKeepsTheCommentsAround(t *testing.T) {
	const before = "{\"a\":[ // list\n1, // one\n2 /* two */, 3 // three\n]}"
	for index := range 3 {
		d := mustParseJSON(t, before)
		d.Remove("a", strconv.Itoa(index))
		after := string(d.Bytes())
		if len(mustParseJSON(t, after).Get("a").Array()) != 2 || strings.Count(after, "//") != 3 || index != 1 && !strings.Contains(after, "two") {
			t.Errorf("without element %d: %q", index, after)
		}
	}
}

func TestFaultsHaveAPosition(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  // note\n}":                  "line 2, column 3: a comment",
		"{“a”: 1}":                         "line 1, column 2: unexpected character U+201C '“'",
		"{\r\n\"é\": 1,}":                  "line 2, column 8: a trailing comma",
		"\ufeff{\"a\": 1":                  "line 1, column 7",
		"{} {}":                            "line 1, column 4",
		"\n []":                            "line 2, column 2: the top-level value must be an object",
		`{"a": null}`:                      "line 1, column 7: a must be an object",
		`{"a": {"b": "secret"}}`:           "line 1, column 13: a.b must be an array",
		`{"a":` + strings.Repeat("[", 1e6): "max depth",
	} {
		d, err := ParseJSON([]byte(text))
		if err == nil {
			err = d.Expect(Array, "a", "b")
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRemoveUndoesAppend(f *testing.F) {
	for text := range layouts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := ParseJSONWithComments([]byte(text))
		if err != nil || Blank([]byte(text)) || !d.IsNull("a") && !d.IsNull("a", "b") && d.Expect(Array, "a", "b") != nil {
			return
		}
		last := len(d.Get("a", "b").Array())
		d.Append(map[string]int{"n": 1}, "a", "b")
		if !json.Valid(blankComments([]byte(strings.TrimPrefix(string(d.Bytes()), byteOrderMark)))) {
			t.Fatalf("not JSON: %q", d.Bytes())
		}
		again := mustParseJSON(t, string(d.Bytes()))
		again.Vacant = d.Vacant
		if again.Remove("a", "b", strconv.Itoa(last)); string(again.Bytes()) != text {
			t.Fatalf("%q came back as %q", text, again.Bytes())
		}
	})
}
