package transcript

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func row(model, extra string) string {
	return `{"message":{"role":"assistant","model":"` + model + `","content":[` + extra + `]},"type":"assistant"}` + "\n"
}

func filler(n int) string { return `"` + strings.Repeat("x", n) + `"` }

func TestLastModel(t *testing.T) {
	user := func(n int) string { return `{"type":"user","message":{"role":"user","content":` + filler(n) + "}}\n" }
	const sidechain = `{"type":"assistant","isSidechain":true,"agentId":"a","message":{"model":"sub"}}` + "\n"
	for name, c := range map[string][3]string{
		"empty":                      {"", "", ""},
		"a switch":                   {row("old", "") + row("new", "") + user(9), "", "new"},
		"no final newline":           {strings.TrimSpace(row("m", "")), "", "m"},
		"CRLF":                       {strings.ReplaceAll(row("m", "")+user(1), "\n", "\r\n"), "", "m"},
		"half-written":               {row("m", "") + `{"type":"assistant","message":{"model":"half"`, "", "m"},
		"synthetic":                  {row("m", "") + row("<synthetic>", ""), "", "m"},
		"quoted in a tool result":    {row("m", "") + `{"type":"user","toolUseResult":` + strings.TrimSpace(row("fake", "")) + "}\n", "", "m"},
		"another agent's row":        {row("m", "") + sidechain, "", "m"},
		"its own row":                {sidechain, "a", "sub"},
		"a sibling's row":            {sidechain, "b", ""},
		"across chunks":              {row("old", "") + row("m", filler(3*chunk)) + user(chunk), "", "m"},
		"behind a 13 MB row":         {row("m", "") + user(13<<20) + user(1), "", "m"},
		"in a 13 MB row":             {row("old", "") + row("m", filler(13<<20)), "", "m"},
		"a half-written 13 MB row":   {row("m", "") + row("half", filler(13<<20))[:13<<20], "", "m"},
		"further back than the scan": {row("m", "") + user(maxScan), "", ""},
	} {
		if got := lastModel(strings.NewReader(c[0]), int64(len(c[0])), c[1]); got != c[2] {
			t.Errorf("%s: got %q, want %q", name, got, c[2])
		}
	}
}

// hugeFile is zeros and then a tail, and counts what is read.
type hugeFile struct {
	size, read int64
	tail       string
}

func (f *hugeFile) ReadAt(p []byte, at int64) (int, error) {
	f.read += int64(len(p))
	clear(p)
	copy(p[max(0, f.size-int64(len(f.tail))-at):], f.tail)
	return len(p), nil
}

func TestReadsDoNotGrowWithTheFile(t *testing.T) {
	f := &hugeFile{size: 1 << 40, tail: "\n" + row("m", "")}
	if got := lastModel(f, f.size, ""); got != "m" || f.read > chunk {
		t.Fatalf("got %q after %d bytes", got, f.read)
	}
}

func FuzzLastModel(f *testing.F) {
	f.Add([]byte(row("a", "")+row("b", "")+"{"), uint16(0))
	f.Add([]byte(row("a", "")+"\n\n"), uint16(chunk-20))
	f.Fuzz(func(t *testing.T, data []byte, padding uint16) {
		data = append(data, bytes.Repeat([]byte("\n"), int(padding))...) // moves the chunks' edges
		want := ""
		for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
			if want = rowModel(line, ""); want != "" {
				break
			}
		}
		if got := lastModel(bytes.NewReader(data), int64(len(data)), ""); got != want && len(data) < maxRow {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
