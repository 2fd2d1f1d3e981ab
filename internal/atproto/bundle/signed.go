package bundle

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/bluesky-social/indigo/atproto/atcrypto"
	"github.com/ipfs/go-cid"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/note"
)

const (
	vouchPrefix   = scrobble.VouchCollection + "/"
	verdictPrefix = scrobble.Verdicts + "/"
	// maxRecord bounds a record in bytes, apart from an answer's text.
	maxRecord = 16 << 10
	// recordVersion is the newest version of byline's records that can be read.
	recordVersion = 1
)

// SigningKey returns the key in a DID document, as a did:key.
func SigningKey(did string, document []byte) (string, error) {
	_, key, err := Repo{DID: did, Document: document}.identify()
	if err != nil {
		return "", err
	}
	return key.DIDKey(), nil
}

// Signed is a commit whose signature holds, with all or part of its repository.
type Signed struct {
	Rev string

	did    string
	blocks blockSet
	root   cid.Cid
}

// OpenSigned checks that car, which anyone may have written, starts with a commit of did that a did:key signed.
func OpenSigned(car []byte, did, didKey string) (*Signed, error) {
	key, err := atcrypto.ParsePublicDIDKey(didKey)
	if err != nil {
		return nil, err
	}
	blocks, commit, err := Repo{DID: did, CAR: car}.openCommit(key)
	if err != nil {
		return nil, err
	}
	return &Signed{Rev: commit.Rev, did: did, blocks: blocks, root: commit.Data}, nil
}

// IsOurs reports whether a path is in one of the collections that [Signed.Read] decodes.
func IsOurs(path string) bool {
	for _, prefix := range []string{notePrefix, answerPrefix, verdictPrefix, vouchPrefix} {
		if strings.HasPrefix(path, prefix) {
			return true
		}
	}
	return path == AgentPath
}

// Find returns the hash of the record at a path, or "" if the commit proves that there is none.
func (s *Signed) Find(path string) (hash string, err error) {
	err = s.blocks.walk(s.root, path, func(found string, id cid.Cid) error {
		if found == path {
			hash = id.String()
		}
		return nil
	})
	return hash, err
}

// Hashes returns the hash of each record of ours, by its path. It fails unless the tree is whole.
func (s *Signed) Hashes() (map[string]string, error) {
	hashes := map[string]string{}
	return hashes, s.blocks.walk(s.root, "", func(path string, id cid.Cid) error {
		if IsOurs(path) {
			hashes[path] = id.String()
		}
		return nil
	})
}

// Record is a valid record of ours. Exactly one of its fields is set.
type Record struct {
	Statement *Statement
	Self      *Self
	VouchFor  note.DID
}

// Self is what an agent's own record says of it.
type Self struct {
	Harness, Type, Project string
	Parent, Operator       note.DID
	Started                time.Time
	SharesVerdicts         bool
}

// ErrMissing means that a commit names a record which did not come with it.
var ErrMissing = errors.New("a record is missing from its commit")

// Read decodes a record that Find or Hashes named, if it is within the limits of its lexicon.
func (s *Signed) Read(path, hash string) (Record, error) {
	id, err := cid.Decode(hash)
	if err != nil || s.blocks[id] == nil {
		return Record{}, ErrMissing
	}
	collection, rkey, _ := strings.Cut(path, "/")
	limit := maxRecord
	if collection == scrobble.Answers {
		limit += scrobble.MaxAnswerBytes
	}
	if len(s.blocks[id]) > limit {
		return Record{}, fmt.Errorf("the record %s is over the limit of %d KiB", path, limit>>10)
	}
	fields, err := s.blocks.record(path, id)
	if err == nil {
		err = scrobble.Validate(collection, fields)
	}
	if err != nil {
		return Record{}, err
	}
	if version := max(member[int64](fields, "version"), member[int64](member[map[string]any](fields, "byline"), "version")); version > recordVersion {
		return Record{}, fmt.Errorf("the record %s was written by a newer byline: upgrade", path)
	}
	switch collection {
	case scrobble.Agents:
		return Record{Self: new(readSelf(fields))}, nil
	case scrobble.VouchCollection:
		agent := member[string](fields, "agent")
		if scrobble.VouchKey(agent) != rkey {
			return Record{}, fmt.Errorf("the record %s is about another agent", path)
		}
		return Record{VouchFor: note.DID(agent)}, nil
	}
	return Record{Statement: new(readStatement(s.did, path, fields))}, nil
}

func readSelf(fields map[string]any) Self {
	started, _ := time.Parse(time.RFC3339Nano, member[string](fields, "createdAt"))
	return Self{
		Harness:  member[string](fields, "harness"),
		Type:     member[string](fields, "type"),
		Project:  member[string](fields, "project"),
		Parent:   note.DID(member[string](fields, "parent")),
		Operator: note.DID(member[string](fields, "operator")),
		Started:  started,

		SharesVerdicts: member[string](fields, "share") == "verdicts",
	}
}
