package scrobble

import "strings"

// VouchCollection is the collection in which an operator names its agents.
const VouchCollection = "local.byline.vouch"

// SetOwner adds to an Agent the DID of its operator and the label of its project, where those are set.
func SetOwner(self Record, operator, project string) {
	self["operator"] = operator
	self["project"] = project
	withoutUnknown(self)
}

// Vouch returns the record by which an operator owns an agent. It names the
// agent's signing key, so that an auditor who trusts the operator's needs no other.
func Vouch(agent, key string) Record {
	return Record{"$type": VouchCollection, "version": recordVersion, "agent": agent, "key": key}
}

// VouchKey returns the record key of the Vouch for an agent. A did:web may have a %, which no key can.
func VouchKey(agent string) string { return strings.ReplaceAll(agent, "%", "~") }
