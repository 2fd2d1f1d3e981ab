package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluesky-social/indigo/atproto/atcrypto"
	"github.com/bluesky-social/indigo/atproto/identity"
	"github.com/bluesky-social/indigo/atproto/syntax"
	"github.com/ipfs/go-cid"

	"github.com/byline-dev/byline/internal/atproto/plc"
	"github.com/byline-dev/byline/internal/base/plain"
)

const (
	notePrefix   = "com.vibescrobble.scrobble/"
	answerPrefix = "local.byline.answer/"
)

// AgentPath is where a repository has its agent's own record.
const AgentPath = "local.byline.agent/self"

// ErrNoRecord means that a repository is sound, but lacks the record asked for.
var ErrNoRecord = errors.New("the signed repository has no record")

// CheckRecord returns a record once it has checked that the key in document
// signed a commit of did that contains it. car is a whole repository or a proof.
func CheckRecord(car, document []byte, did, collection, rkey string) (map[string]any, error) {
	record, err := checkRecord(Repo{DID: did, Document: document, CAR: car}, collection+"/"+rkey)
	if err != nil && !errors.Is(err, ErrNoRecord) {
		err = errors.New(plain.Line(err.Error()))
	}
	return record, err
}

// CheckWhole checks that car is all of did's repository, signed by the key in
// document, and returns its records' paths. With no document, the signature
// goes unchecked.
func CheckWhole(car, document []byte, did string) (paths map[string]bool, err error) {
	r := Repo{DID: did, Document: document, CAR: car}
	var key atcrypto.PublicKey
	if document != nil {
		if _, key, err = r.identify(); err != nil {
			return nil, err
		}
	}
	blocks, root, err := r.open(key)
	if err != nil {
		return nil, err
	}
	paths = map[string]bool{}
	return paths, blocks.walk(root, "", func(path string, id cid.Cid) error {
		paths[path] = true
		_, err := blocks.get(id)
		return err
	})
}

// RecordsWhere returns the paths of the records in did's whole repository whose
// encoding matches. It checks no signature.
func RecordsWhere(car []byte, did string, matches func(block []byte) bool) (paths []string, err error) {
	blocks, root, err := Repo{DID: did, CAR: car}.open(nil)
	if err != nil {
		return nil, err
	}
	err = blocks.walk(root, "", func(path string, id cid.Cid) error {
		block, err := blocks.get(id)
		if matches(block) {
			paths = append(paths, path)
		}
		return err
	})
	return paths, err
}

// ReadWhole is CheckWhole without a document, and returns the notes and answers that car holds.
func ReadWhole(car []byte, did string) (statements []Statement, err error) {
	blocks, root, err := Repo{DID: did, CAR: car}.open(nil)
	if err != nil {
		return nil, err
	}
	err = blocks.walk(root, "", func(path string, id cid.Cid) error {
		record, err := blocks.record(path, id)
		if err == nil && (strings.HasPrefix(path, notePrefix) || strings.HasPrefix(path, answerPrefix)) {
			statements = append(statements, readStatement(did, path, record))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return statements, nil
}

func checkRecord(r Repo, path string) (record map[string]any, err error) {
	_, key, err := r.identify()
	if err != nil {
		return nil, err
	}
	blocks, root, err := r.open(key)
	if err != nil {
		return nil, err
	}
	err = blocks.walk(root, path, func(found string, id cid.Cid) (err error) {
		if found == path {
			record, err = blocks.record(path, id)
		}
		return err
	})
	if err == nil && record == nil {
		err = fmt.Errorf("%w %s", ErrNoRecord, plain.Line(path))
	}
	return record, err
}

// identify reads the DID document.
func (r Repo) identify() (*identity.Identity, atcrypto.PublicKey, error) {
	if err := r.checkSize(); err != nil {
		return nil, nil, err
	}
	var document identity.DIDDocument
	if err := json.Unmarshal(r.Document, &document); err != nil {
		return nil, nil, fmt.Errorf("the DID document is malformed: %w", err)
	}
	if document.DID.String() != r.DID {
		return nil, nil, fmt.Errorf("the DID document is that of %q", document.DID)
	}
	who := identity.ParseIdentity(&document)
	key, err := who.PublicKey()
	if err != nil {
		return nil, nil, fmt.Errorf("the DID document has no usable signing key: %w", err)
	}
	return &who, key, nil
}

func (r Repo) checkGenesis(who *identity.Identity, key atcrypto.PublicKey) error {
	var g plc.Genesis
	if err := json.Unmarshal(r.Genesis, &g); err != nil {
		return err
	}
	if err := g.Check(r.DID); err != nil {
		return err
	}
	if g.VerificationMethods["atproto"] != key.DIDKey() || !slices.Equal(g.AlsoKnownAs, who.AlsoKnownAs) {
		return errors.New("the DID document has another key or handle")
	}
	return nil
}

// check fills in the report, and returns the first thing wrong with r.
func (report *RepoReport) check(r Repo) error {
	who, key, err := r.identify()
	if err != nil {
		return err
	}
	report.Key = key.DIDKey()
	if handle, err := who.DeclaredHandle(); err == nil {
		report.Handle = handle.String()
	}
	if len(r.Genesis) > 0 {
		if err := r.checkGenesis(who, key); err != nil {
			return fmt.Errorf("the genesis operation does not hold: %w", err)
		}
		report.GenesisChecked = true
	}
	blocks, root, err := r.open(key)
	if err != nil {
		return err
	}
	decoded := cid.NewSet() // many keys can share one large record
	return blocks.walk(root, "", func(path string, id cid.Cid) error {
		if blocks[id] == nil {
			return fmt.Errorf("the record %s is missing", path)
		}
		switch {
		case strings.HasPrefix(path, notePrefix):
			report.Notes++
		case strings.HasPrefix(path, answerPrefix):
			report.Answers++
		case strings.HasPrefix(path, vouchPrefix):
		case path != AgentPath:
			return nil
		}
		if !decoded.Visit(id) {
			return nil
		}
		record, err := blocks.record(path, id)
		if err != nil {
			return err
		}
		switch {
		case path == AgentPath:
			report.self = new(readSelf(record))
		case strings.HasPrefix(path, vouchPrefix):
			report.addVouch(record)
			return nil
		default:
			report.Statements = append(report.Statements, readStatement(r.DID, path, record))
		}
		if record["parent"] == nil {
			return nil
		}
		return report.addParent(path, record["parent"])
	})
}

func (report *RepoReport) addParent(path string, value any) error {
	parent, _ := value.(string)
	if _, err := syntax.ParseDID(parent); err != nil {
		return fmt.Errorf("the parent in %s is not a DID", path)
	}
	if !slices.Contains(report.Parents, parent) {
		report.Parents = append(report.Parents, parent)
	}
	if len(report.Parents) > 1 {
		return fmt.Errorf("its records disagree on its parent: %s", strings.Join(report.Parents, " and "))
	}
	return nil
}
