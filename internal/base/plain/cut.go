package plain

import (
	"strings"
	"unicode/utf8"
)

const (
	cutMarker = "\n[…]\n"
	// nearLine is how much more a cut gives up in order to fall between lines.
	nearLine = 200
	// maxWord is longer than any key. A longer word may be cut.
	maxWord = 2048
)

// HeadTail returns s if it fits in limit bytes, and otherwise its start and its
// end around a marker. It cuts between lines or else between words, because half
// of a key is still secret but no scanner would recognise it.
func HeadTail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := cutPoints(s, limit)
	return wholeHead(s[:head], s[head:]) + cutMarker + wholeTail(s[:tail], s[tail:])
}

// CutWord is HeadTail for text that has already been masked. It cuts between any two characters.
func CutWord(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	head, tail := cutPoints(s, limit)
	return s[:head] + cutMarker + s[tail:]
}

// cutPoints returns where the longest head ends and the longest tail starts.
func cutPoints(s string, limit int) (head, tail int) {
	head = (limit - len(cutMarker)) / 2
	tail = len(s) - head
	for head > 0 && !utf8.RuneStart(s[head]) {
		head--
	}
	for tail < len(s) && !utf8.RuneStart(s[tail]) {
		tail++
	}
	return head, tail
}

// wholeHead returns head without the line or word that runs on into dropped.
func wholeHead(head, dropped string) string {
	if dropped[0] == '\n' {
		return head
	}
	if end := strings.LastIndexByte(head, '\n'); end >= 0 && len(head)-end <= min(nearLine, len(head)/2) {
		return head[:end]
	}
	whole := strings.TrimRightFunc(head, inKey)
	kept := len(head) - len(whole)
	lost := len(dropped) - len(strings.TrimLeftFunc(dropped, inKey))
	if lost == 0 || kept+lost > maxWord {
		return head
	}
	return whole
}

// wholeTail returns tail without the line or word that began in dropped.
func wholeTail(dropped, tail string) string {
	if dropped[len(dropped)-1] == '\n' {
		return tail
	}
	if end := strings.IndexByte(tail, '\n'); end >= 0 && end < min(nearLine, len(tail)/2) {
		return tail[end+1:]
	}
	whole := strings.TrimLeftFunc(tail, inKey)
	kept := len(tail) - len(whole)
	lost := len(dropped) - len(strings.TrimRightFunc(dropped, inKey))
	if lost == 0 || kept+lost > maxWord {
		return tail
	}
	return whole
}

// inKey reports whether r could be part of a key, or of a URL with a password.
func inKey(r rune) bool { return '!' <= r && r <= '~' && r != '"' }
