package secret

import "strings"

// keywordIndex is a text in lower case, with a bit for each three bytes in a row that it may hold.
// That rules out most of the rules' many keywords without a search for each.
type keywordIndex struct {
	lower    string
	trigrams [1 << 16 / 64]uint64
}

func newKeywordIndex(text string) *keywordIndex {
	x := &keywordIndex{lower: strings.ToLower(text)}
	for i := 0; i+3 <= len(x.lower); i++ {
		bit := trigramBit(x.lower[i:])
		x.trigrams[bit/64] |= 1 << (bit % 64)
	}
	return x
}

func trigramBit(text string) uint16 {
	return uint16(text[0])*1369 + uint16(text[1])*37 + uint16(text[2])
}

func (x *keywordIndex) hasAny(keywords []string) bool {
	for _, keyword := range keywords {
		if x.mayHave(keyword) && strings.Contains(x.lower, keyword) {
			return true
		}
	}
	return false
}

func (x *keywordIndex) mayHave(keyword string) bool {
	for i := 0; i+3 <= len(keyword); i++ {
		if bit := trigramBit(keyword[i:]); x.trigrams[bit/64]&(1<<(bit%64)) == 0 {
			return false
		}
	}
	return true
}
