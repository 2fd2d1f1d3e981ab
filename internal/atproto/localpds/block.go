package localpds

import (
	"bytes"
	"crypto/sha256"

	"github.com/ipfs/go-cid"
	"github.com/ipld/go-car"
	carutil "github.com/ipld/go-car/util"
)

const sha256Multihash = "\x12\x20"

// cidOf names a DAG-CBOR block.
func cidOf(block []byte) cid.Cid {
	sum := sha256.Sum256(block)
	return cid.NewCidV1(cid.DagCBOR, append([]byte(sha256Multihash), sum[:]...))
}

type carFile []byte

// newCAR packs blocks, each once, after root. A nil root gives a file with none.
func newCAR(root []byte, blocks ...[]byte) (carFile, error) {
	header := car.CarHeader{Version: 1, Roots: []cid.Cid{}}
	if root != nil {
		header.Roots = append(header.Roots, cidOf(root))
		blocks = append([][]byte{root}, blocks...)
	}
	var file bytes.Buffer
	if err := car.WriteHeader(&header, &file); err != nil {
		return nil, err
	}
	written := cid.NewSet()
	for _, block := range blocks {
		if id := cidOf(block); written.Visit(id) {
			if err := carutil.LdWrite(&file, id.Bytes(), block); err != nil {
				return nil, err
			}
		}
	}
	return file.Bytes(), nil
}
