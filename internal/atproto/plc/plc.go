// Package plc mints did:plc identifiers and checks them, with no directory.
package plc

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluesky-social/indigo/atproto/atcrypto"
	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/bluesky-social/indigo/atproto/identity"
	"github.com/bluesky-social/indigo/atproto/syntax"
)

// Genesis is the signed operation whose hash is a DID.
type Genesis struct {
	Type                string             `json:"type"`
	RotationKeys        []string           `json:"rotationKeys"`
	VerificationMethods map[string]string  `json:"verificationMethods"`
	AlsoKnownAs         []string           `json:"alsoKnownAs"`
	Services            map[string]Service `json:"services"`
	Prev                *string            `json:"prev"`
	Sig                 string             `json:"sig"`
}

// Service is an endpoint that an operation names.
type Service struct {
	Type     string `json:"type"`
	Endpoint string `json:"endpoint"`
}

const (
	operationType   = "plc_operation"
	pdsType         = "AtprotoPersonalDataServer"
	maxRotationKeys = 5 // set by the did:plc specification
)

// Mint returns a new identity, in which key signs both the operation and the repository.
func Mint(key atcrypto.PrivateKey, handle, pdsURL string) (did string, g Genesis, err error) {
	public, err := key.PublicKey()
	if err != nil {
		return "", g, err
	}
	g = Genesis{
		Type:                operationType,
		RotationKeys:        []string{public.DIDKey()},
		VerificationMethods: map[string]string{"atproto": public.DIDKey()},
		AlsoKnownAs:         []string{"at://" + handle},
		Services:            map[string]Service{"atproto_pds": {pdsType, pdsURL}},
	}
	unsigned, err := g.encode()
	if err != nil {
		return "", g, err
	}
	sig, err := key.HashAndSign(unsigned)
	if err != nil {
		return "", g, err
	}
	g.Sig = base64.RawURLEncoding.EncodeToString(sig)
	did, err = g.did()
	return did, g, err
}

func (g Genesis) encode() ([]byte, error) {
	services := map[string]any{}
	for name, s := range g.Services {
		services[name] = map[string]any{"type": s.Type, "endpoint": s.Endpoint}
	}
	op := map[string]any{
		"type": g.Type, "rotationKeys": g.RotationKeys, "verificationMethods": g.VerificationMethods,
		"alsoKnownAs": g.AlsoKnownAs, "services": services, "prev": nil,
	}
	if g.Sig != "" {
		op["sig"] = g.Sig
	}
	return atdata.MarshalCBOR(op)
}

func (g Genesis) did() (string, error) {
	signed, err := g.encode()
	hash := sha256.Sum256(signed)
	return "did:plc:" + strings.ToLower(base32.StdEncoding.EncodeToString(hash[:])[:24]), err
}

// Check fails unless g hashes to did and is signed by one of its own rotation keys.
func (g Genesis) Check(did string) error {
	if g.Type != operationType || g.Prev != nil || len(g.RotationKeys) > maxRotationKeys {
		return errors.New("it is not a did:plc genesis operation")
	}
	if got, err := g.did(); err != nil || got != did {
		return fmt.Errorf("it hashes to %s", got)
	}
	sig, err := base64.RawURLEncoding.DecodeString(g.Sig)
	if err != nil {
		return fmt.Errorf("its signature is malformed: %w", err)
	}
	g.Sig = ""
	unsigned, err := g.encode()
	if err != nil {
		return err
	}
	signed := func(didKey string) bool {
		key, err := atcrypto.ParsePublicDIDKey(didKey)
		return err == nil && key.HashAndVerify(unsigned, sig) == nil
	}
	if !slices.ContainsFunc(g.RotationKeys, signed) {
		return errors.New("none of its rotation keys signed it")
	}
	return nil
}

// Document is a DID document as a PLC directory serves it.
type Document struct {
	Context []string `json:"@context"`
	identity.DIDDocument
}

// Document returns the document of did, with pdsURL as the place of its repository.
func (g Genesis) Document(did, pdsURL string) Document {
	return Document{
		Context: []string{"https://www.w3.org/ns/did/v1", "https://w3id.org/security/multikey/v1"},
		DIDDocument: identity.DIDDocument{
			DID:         syntax.DID(did),
			AlsoKnownAs: g.AlsoKnownAs,
			VerificationMethod: []identity.DocVerificationMethod{{
				ID: did + "#atproto", Type: "Multikey", Controller: did,
				PublicKeyMultibase: strings.TrimPrefix(g.VerificationMethods["atproto"], "did:key:"),
			}},
			Service: []identity.DocService{{ID: "#atproto_pds", Type: pdsType, ServiceEndpoint: pdsURL}},
		},
	}
}
