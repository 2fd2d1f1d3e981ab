package sqlite

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
)

// This file knows the few parts of SQLite's file format that a damaged file must
// have before SQLite will read the rest. See https://sqlite.org/fileformat.html.

const (
	pageSize   = 4096
	headerSize = 100
	// headerStart is the same in all of byline's files: the format's name, the page
	// size, the use of a write-ahead log, and four constants.
	headerStart = "SQLite format 3\x00" + "\x10\x00" + "\x02\x02" + "\x00\x40\x20\x20"

	schemaFormatAt = 44
	encodingAt     = 56
	utf8Encoding   = 1
)

// restoreHeader writes the constant part of a file's header again. The rest, with
// the file's version, is cleared unless it looks whole.
func restoreHeader(file *os.File) error {
	header := make([]byte, headerSize)
	if _, err := file.ReadAt(header, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if binary.BigEndian.Uint32(header[encodingAt:]) != utf8Encoding {
		header = blankHeader()
	}
	copy(header, headerStart)
	_, err := file.WriteAt(header, 0)
	return err
}

// blankHeader gives no size, free pages or version. SQLite takes the size from the file.
func blankHeader() []byte {
	header := make([]byte, headerSize)
	copy(header, headerStart)
	binary.BigEndian.PutUint32(header[schemaFormatAt:], 4)
	binary.BigEndian.PutUint32(header[encodingAt:], utf8Encoding)
	return header
}

// clearSchema replaces the first page, which is the root of the schema, by that of a file with no tables.
func clearSchema(file *os.File) error {
	const emptyLeaf = "\x0d" + "\x00\x00" + "\x00\x00" + "\x10\x00" // its kind, no free block, no cells, and where they would start
	page := make([]byte, pageSize)
	copy(page, blankHeader())
	copy(page[headerSize:], emptyLeaf)
	_, err := file.WriteAt(page, 0)
	return err
}

// readPointerMap returns the pages that are roots, and those that hang below the
// schema's root. A file that gives back its free space lists each page's parent.
func readPointerMap(file *os.File) (roots, schemaPages []int64) {
	const (
		entrySize      = 5 // a kind, and the parent's number
		entriesPerPage = pageSize / entrySize
		rootEntry      = "\x01\x00\x00\x00\x00"
		schemaEntry    = "\x05\x00\x00\x00\x01"
	)
	entries := make([]byte, entriesPerPage*entrySize)
	// Page 2 describes the pages that follow it, and then comes the next such page.
	for mapPage := int64(2); ; mapPage += entriesPerPage + 1 {
		if _, err := file.ReadAt(entries, (mapPage-1)*pageSize); err != nil {
			return roots, schemaPages
		}
		for i := range int64(entriesPerPage) {
			switch entry := entries[i*entrySize:]; {
			case bytes.HasPrefix(entry, []byte(rootEntry)):
				roots = append(roots, mapPage+1+i)
			case bytes.HasPrefix(entry, []byte(schemaEntry)):
				schemaPages = append(schemaPages, mapPage+1+i)
			}
		}
	}
}
