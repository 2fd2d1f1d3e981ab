package page

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/version"
)

// A tab outlives a restart by a ticket, which it keeps in memory alone. It sends
// the ticket's id and a fresh challenge to whatever has the port. Only a server
// with the same key can work out the ticket's secret, and it answers with its
// token, sealed under that secret. So opening the answer proves the server, and
// neither message is of use to anyone else.

// ticketLife is how long a ticket is honoured. A connected tab renews its own.
const ticketLife = 7 * 24 * time.Hour

var errNoTicket = errors.New("the ticket is missing or too old; open the link that `byline serve` printed when it last started")

type ticket struct {
	ID      string `json:"id"` // when it was issued, and a random part
	Secret  []byte `json:"secret"`
	Version string `json:"version"` // a tab reloads its script when this changes
}

// welcome is what reconnect seals.
type welcome struct {
	Token string `json:"token"`
	Mark  string `json:"mark"`
}

func (g guard) issue(http.Header, *http.Request) (any, error) {
	id := fmt.Sprint(time.Now().Unix(), ".", rand.Text())
	return ticket{id, g.secretOf(id), version.String()}, nil
}

func (g guard) secretOf(ticketID string) []byte {
	mac := hmac.New(sha256.New, g.Key)
	mac.Write([]byte(ticketID))
	return mac.Sum(nil)
}

// reconnect answers with a nonce of 12 bytes, and then a welcome under AES-GCM.
func (g guard) reconnect(_ http.Header, req *http.Request) (any, error) {
	id, challenge := req.URL.Query().Get("ticket"), req.URL.Query().Get("challenge")
	seconds, _, _ := strings.Cut(id, ".")
	issued, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil || time.Since(time.Unix(issued, 0)) > ticketLife {
		return nil, errNoTicket
	}
	block, err := aes.NewCipher(g.secretOf(id))
	if err != nil {
		return nil, err
	}
	box, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	message, err := json.Marshal(welcome{g.Token, g.mark})
	return box.Seal(nil, nil, message, []byte(challenge)), err
}
