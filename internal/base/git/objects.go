package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
)

// Objects reads objects one after another through one git process, which it
// starts at first use.
type Objects struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

// Objects returns a reader, which the caller must close.
func (r *Repo) Objects(ctx context.Context) *Objects {
	return &Objects{cmd: Command(ctx, r.Top, "cat-file", "--batch")}
}

func (o *Objects) start() error {
	requests, err := o.cmd.StdinPipe()
	if err != nil {
		return err
	}
	replies, err := o.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := o.cmd.Start(); err != nil {
		return fmt.Errorf("cannot run git: %w", err)
	}
	o.requests = requests
	o.replies = bufio.NewReaderSize(replies, 64<<10)
	return nil
}

// Read returns the content of an object, named by its id or as COMMIT:PATH.
// The content of one that has more than limit bytes is left out.
func (o *Objects) Read(name string, limit int) (content string, exists bool, err error) {
	content, size, err := o.request(name, limit)
	return content, size != noObject, err
}

// Whole is Read for a caller that must not take a large object for an empty one.
func (o *Objects) Whole(name string, limit int) (string, error) {
	content, size, err := o.request(name, limit)
	if size > limit {
		return "", fmt.Errorf("%.100q has more than %d bytes", name, limit)
	}
	return content, err
}

// noObject is the size of an object that does not exist.
const noObject = -1

func (o *Objects) request(name string, limit int) (content string, size int, err error) {
	if name == "" || strings.ContainsAny(name, "\n\r\x00") {
		return "", noObject, nil
	}
	if o.requests == nil {
		if err := o.start(); err != nil {
			return "", noObject, err
		}
	}
	content, size, err = o.read(name, limit)
	if err != nil {
		return "", noObject, fmt.Errorf("git cannot read %.100q, as when a partial clone has not fetched it: %w", name, err)
	}
	return content, size, nil
}

func (o *Objects) read(name string, limit int) (content string, size int, err error) {
	if _, err := io.WriteString(o.requests, name+"\n"); err != nil {
		return "", noObject, err
	}
	header, err := o.replies.ReadString('\n')
	if err != nil {
		return "", noObject, err
	}
	// The header ends in the size, or in a word such as "missing".
	size, notSize := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1 : len(header)-1])
	if notSize != nil {
		return "", noObject, nil
	}
	if size > limit {
		_, err = o.replies.Discard(size + 1)
		return "", size, err
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(o.replies, data)
	return string(data[:size]), size, err
}

// Close ends the process.
func (o *Objects) Close() {
	if o.requests != nil {
		o.requests.Close()
		_ = o.cmd.Wait() // Read has reported any failure
	}
}
