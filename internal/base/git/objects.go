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
	if name == "" || strings.ContainsAny(name, "\n\r\x00") {
		return "", false, nil
	}
	if o.requests == nil {
		if err := o.start(); err != nil {
			return "", false, err
		}
	}
	content, exists, err = o.read(name, limit)
	if err != nil {
		return "", false, fmt.Errorf("git cannot read %.100q, as when a partial clone has not fetched it: %w", name, err)
	}
	return content, exists, nil
}

func (o *Objects) read(name string, limit int) (content string, exists bool, err error) {
	if _, err := io.WriteString(o.requests, name+"\n"); err != nil {
		return "", false, err
	}
	header, err := o.replies.ReadString('\n')
	if err != nil {
		return "", false, err
	}
	// The header ends in the size, or in a word such as "missing".
	size, notSize := strconv.Atoi(header[strings.LastIndexByte(header, ' ')+1 : len(header)-1])
	if notSize != nil {
		return "", false, nil
	}
	if size > limit {
		_, err = o.replies.Discard(size + 1)
		return "", true, err
	}
	data := make([]byte, size+1)
	_, err = io.ReadFull(o.replies, data)
	return string(data[:size]), true, err
}

// Close ends the process.
func (o *Objects) Close() {
	if o.requests != nil {
		o.requests.Close()
		_ = o.cmd.Wait() // Read has reported any failure
	}
}
