package config

import (
	"encoding/base64"
	"errors"
	"strings"
)

// NewSecret is a shell command that prints a good signing secret.
const NewSecret = "echo whsec_$(openssl rand -base64 32)"

// MinSecret is the fewest bytes that Standard Webhooks allows in a secret. A
// shorter one works, and doctor warns of it.
const MinSecret = 24

// SecretSize returns the number of bytes in a signing secret, or zero if it is not one.
func SecretSize(secret string) int {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil {
		return 0
	}
	return len(key)
}

func validateSecret(secret string) error {
	if SecretSize(secret) == 0 {
		return errors.New(`secret must be "whsec_" and base64, such as the output of: ` + NewSecret)
	}
	return nil
}
