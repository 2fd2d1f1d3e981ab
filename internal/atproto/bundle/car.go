package bundle

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/bluesky-social/indigo/atproto/atcrypto"
	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/bluesky-social/indigo/atproto/repo"
	"github.com/ipfs/go-cid"
	"github.com/ipld/go-car"
	cbg "github.com/whyrusleeping/cbor-gen"
)

const (
	maxBlocks = 500_000
	maxBlock  = atdata.MAX_CBOR_RECORD_SIZE
	maxDepth  = atdata.MAX_CBOR_NESTED_LEVELS

	// CIDv1, DAG-CBOR, a whole SHA-256. A CAR reader would also accept weaker hashes.
	cidPrefix = "\x01\x71\x12\x20"
	cidSize   = len(cidPrefix) + sha256.Size
)

// blockSet holds blocks that match their hashes.
type blockSet map[cid.Cid][]byte

// open checks the CAR's hashes and its commit, and returns the root of the tree.
// A nil key leaves the signature unchecked.
func (r Repo) open(key atcrypto.PublicKey) (blockSet, cid.Cid, error) {
	blocks, commit, err := r.openCommit(key)
	return blocks, commit.Data, err
}

func (r Repo) openCommit(key atcrypto.PublicKey) (_ blockSet, commit repo.Commit, _ error) {
	blocks, head, err := readCAR(r.CAR)
	if err != nil {
		return nil, commit, err
	}
	block, err := blocks.get(head)
	if err == nil {
		if err = commit.UnmarshalCBOR(bytes.NewReader(block)); err == nil {
			err = commit.VerifyStructure()
		}
	}
	switch {
	case err != nil:
		err = fmt.Errorf("the commit is unreadable: %w", err)
	case commit.DID != r.DID:
		err = fmt.Errorf("the commit is that of %s", commit.DID)
	case !commit.Data.Defined() || key != nil && commit.VerifySignature(key) != nil:
		err = errors.New("the commit is not signed by the key in the DID document")
	}
	return blocks, commit, err
}

func readCAR(file []byte) (blockSet, cid.Cid, error) {
	first, rest, err := section(file)
	if err == nil {
		err = checkCBOR(first)
	}
	if err != nil {
		return nil, cid.Undef, fmt.Errorf("the CAR header is malformed: %w", err)
	}
	head, err := car.ReadHeader(bufio.NewReader(bytes.NewReader(file)))
	if err != nil || head.Version != 1 || len(head.Roots) == 0 {
		return nil, cid.Undef, errors.New("the repository is not a CAR file of version 1 with a root")
	}
	blocks := blockSet{}
	for n := 1; len(rest) > 0; n++ {
		var s []byte
		if s, rest, err = section(rest); err != nil {
			return nil, cid.Undef, fmt.Errorf("block %d is malformed: %w", n, err)
		}
		block := s[min(cidSize, len(s)):]
		sum := sha256.Sum256(block)
		if !bytes.HasPrefix(s, append([]byte(cidPrefix), sum[:]...)) {
			return nil, cid.Undef, fmt.Errorf("block %d does not match its hash", n)
		}
		if n > maxBlocks {
			return nil, cid.Undef, fmt.Errorf("the repository is over the limit of %d blocks", maxBlocks)
		}
		blocks[cid.MustParse(s[:cidSize])] = block
	}
	return blocks, head.Roots[0], nil
}

func section(file []byte) (first, rest []byte, err error) {
	size, n := binary.Uvarint(file)
	if size > uint64(maxBlock+cidSize) {
		return nil, nil, fmt.Errorf("it is over the limit of %d MiB", maxBlock>>20)
	}
	if n <= 0 || int(size) > len(file)-n {
		return nil, nil, io.ErrUnexpectedEOF
	}
	return file[n:][:size], file[n:][size:], nil
}

// get returns a block that is safe to hand to a decoder.
func (blocks blockSet) get(id cid.Cid) ([]byte, error) {
	if blocks[id] == nil {
		return nil, fmt.Errorf("block %s is missing", id)
	}
	return blocks[id], checkCBOR(blocks[id])
}

func (blocks blockSet) record(path string, id cid.Cid) (record map[string]any, err error) {
	block, err := blocks.get(id)
	if err == nil {
		record, err = atdata.UnmarshalCBOR(block)
	}
	if err != nil {
		return nil, fmt.Errorf("the record %s is unreadable: %w", path, err)
	}
	return record, nil
}

// checkCBOR requires one value whose lengths are all true and whose depth is
// bounded, since the decoders allocate and recurse on trust.
func checkCBOR(block []byte) error {
	in := bytes.NewBuffer(block)
	if err := skipValue(in, 0); err != nil {
		return err
	}
	if in.Len() > 0 {
		return errors.New("there are bytes after its value")
	}
	return nil
}

func skipValue(in *bytes.Buffer, depth int) error {
	major, n, err := cbg.CborReadHeader(in)
	if err != nil {
		return err
	}
	if major == cbg.MajUnsignedInt || major == cbg.MajNegativeInt || major == cbg.MajOther {
		return nil // the header is the whole value
	}
	if major == cbg.MajTag {
		// Only links are tagged, and a link holds bytes.
		if major, n, err = cbg.CborReadHeader(in); err != nil || major != cbg.MajByteString {
			return errors.New("it has a malformed link")
		}
	}
	switch {
	case n > uint64(in.Len()):
		return io.ErrUnexpectedEOF
	case major == cbg.MajByteString || major == cbg.MajTextString:
		in.Next(int(n))
		return nil
	case depth == maxDepth:
		return fmt.Errorf("it is nested past the limit of %d levels", maxDepth)
	case major == cbg.MajMap:
		n *= 2
	}
	for ; n > 0 && err == nil; n-- {
		err = skipValue(in, depth+1)
	}
	return err
}
