package sqlite

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
)

// secure_delete zeroes a row when it is deleted, but not the copy that an earlier
// rearrangement of its page may have left in the page's unused part. This file
// zeroes those parts. Their layout is in https://sqlite.org/fileformat.html.

// page is a page in use, as it was when it was listed.
type page struct {
	number   int64
	overflow bool // it continues a long row, and is not part of a b-tree
	unused   int  // the bytes at the end of an overflow page
	sum      [sha256.Size]byte
}

func (db *DB) wipePages(ctx context.Context) error {
	var p page
	scan := func(row Row) (data []byte, err error) {
		err = row.Scan(&p.number, &p.overflow, &p.unused, &data)
		return data, err
	}
	// Page 1 holds only the schema.
	const pagesInUse = `SELECT pageno, pagetype = 'overflow', unused, data FROM dbstat CROSS JOIN sqlite_dbpage ON pgno = pageno
		WHERE pageno > 1 AND unused > 0`
	var dirty []page
	for data, err := range Each(ctx, db, scan, pagesInUse) {
		if err != nil {
			return err
		}
		if len(bytes.TrimLeft(p.unusedPart(data), "\x00")) > 0 {
			p.sum = sha256.Sum256(data)
			dirty = append(dirty, p)
		}
	}
	return ForEach(ctx, db, dirty, func(tx *Tx, p page) error { return p.wipe(ctx, tx) })
}

func (p page) wipe(ctx context.Context, tx *Tx) error {
	data, err := One[[]byte](tx.QueryRow(ctx, `SELECT data FROM sqlite_dbpage WHERE pgno = ?`, p.number))
	if errors.Is(err, sql.ErrNoRows) {
		return nil // the file has shrunk
	} else if err != nil {
		return err
	}
	// An overflow page does not say how much of it is in use, so the listing holds only while it is unchanged.
	if p.overflow && sha256.Sum256(data) != p.sum {
		return nil
	}
	clear(p.unusedPart(data))
	_, err = tx.Exec(ctx, `UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, data, p.number)
	return err
}

// unusedPart returns the part of a page's data that SQLite never reads.
func (p page) unusedPart(data []byte) []byte {
	if p.overflow {
		return data[len(data)-p.unused:]
	}
	var header int
	switch data[0] {
	case 2, 5: // an interior page
		header = 12
	case 10, 13: // a leaf
		header = 8
	default: // it has left its b-tree since it was listed
		return nil
	}
	pointersEnd := header + 2*int(binary.BigEndian.Uint16(data[3:]))
	cellsStart := int(binary.BigEndian.Uint16(data[5:]))
	if pointersEnd > cellsStart || cellsStart > len(data) {
		return nil
	}
	return data[pointersEnd:cellsStart]
}
