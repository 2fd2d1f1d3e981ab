package render

import (
	"fmt"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/base/plain"
)

// Report writes the verdict on an export, and what that verdict is worth.
func (p Printer) Report(r *bundle.Report) {
	notes, onTrust := 0, 0
	for _, repo := range r.Repos {
		for _, problem := range repo.Problems {
			fmt.Fprintln(p.w, p.Bad("FAIL"), repo.DID+":", problem)
		}
		if len(repo.Problems) > 0 {
			continue
		}
		caveat := ""
		if notes += repo.Notes; !repo.GenesisChecked {
			onTrust, caveat = onTrust+1, p.Warn("key not checked against its DID")
		}
		fmt.Fprintln(p.w, p.Good("ok  "), join("  ", repo.DID, repo.Handle, plain.Count(repo.Notes, "note"), caveat))
	}
	for _, problem := range r.Problems {
		fmt.Fprintln(p.w, p.Bad("FAIL"), problem)
	}
	if !r.OK() {
		return
	}
	fmt.Fprintf(p.w, "\nVerified %s from %s.\n", plain.Count(notes, "note"), plain.Count(len(r.Repos), "agent"))
	fmt.Fprintln(p.w, "This proves that each repository is whole and was signed by the key in its DID document.")
	fmt.Fprintln(p.w, "It does not prove that a note is true, who held the keys, or that no agent or later note was left out.")
	if onTrust > 0 {
		fmt.Fprintf(p.w, "For %s the file has no genesis operation: compare the keys with the PLC directory.\n", plain.Count(onTrust, "agent"))
	}
	for _, did := range r.Absent {
		fmt.Fprintln(p.w, "Declared as left out, and so not checked:", did)
	}
}
