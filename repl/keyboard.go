package repl

import (
	"bytes"
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/sql/parse"
)

const (
	// pasteBytes at once were pasted, not typed, even if the terminal does not say so.
	pasteBytes = 256
	// How long the rest of a paste may take to come, if the terminal brackets it and if it does not.
	bracketedPause = 2 * time.Second
	plainPause     = 20 * time.Millisecond
)

// keyboard stands between the terminal and readline, which draws the whole line again for each character.
// It gives readline keys as they are, and for a stretch of text one insertMark, on which the editor takes the text.
type keyboard struct {
	terminal *os.File
	rest     []byte // the start of a key whose end has not come

	mu      sync.Mutex
	waiting []input
	marked  []string // the texts whose marks readline has been given
}

// Read returns one input at a time, so that what follows a line is still here while the line runs.
func (k *keyboard) Read(p []byte) (int, error) {
	for {
		if n := k.next(p); n > 0 {
			return n, nil
		}
		burst, err := k.readBurst()
		if err != nil {
			return 0, err
		}
		inputs, rest := decode(string(burst))
		k.rest = []byte(rest)
		k.mu.Lock()
		k.waiting = inputs
		k.mu.Unlock()
	}
}

func (k *keyboard) next(p []byte) int {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.waiting) == 0 {
		return 0
	}
	first := &k.waiting[0]
	if first.text != "" {
		k.marked = append(k.marked, first.text)
		*first = input{key: string(insertMark)}
	}
	n := copy(p, first.key)
	first.key = first.key[n:]
	if first.key == "" {
		k.waiting = k.waiting[1:]
	}
	return n
}

// takeText returns the text of the oldest mark.
func (k *keyboard) takeText() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.marked) == 0 {
		return ""
	}
	text := k.marked[0]
	k.marked = k.marked[1:]
	return text
}

// discard drops the rest of a paste, as a terminal does on Ctrl-C.
func (k *keyboard) discard() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.waiting = nil
}

// readBurst waits for a key, or for all of a paste. Between two prompts the terminal edits lines
// itself, and would cut a long one that came then.
func (k *keyboard) readBurst() ([]byte, error) {
	burst, chunk, inBrackets := k.rest, make([]byte, 4096), false
	for {
		n, err := k.terminal.Read(chunk)
		if err != nil {
			return nil, err
		}
		burst = append(burst, chunk[:n]...)
		recent := burst[max(0, len(burst)-n-len(pasteStart)):]
		start, end := bytes.LastIndex(recent, []byte(pasteStart)), bytes.LastIndex(recent, []byte(pasteEnd))
		if start != end {
			inBrackets = start > end
		}
		var pause time.Duration
		switch {
		case inBrackets:
			pause = bracketedPause
		case len(burst) >= pasteBytes:
			pause = plainPause
		}
		if len(burst) > 2*parse.MaxStatementSize || !k.hasInput(pause) {
			return burst, nil
		}
	}
}

// hasInput uses select, since poll does not work on a terminal in macOS.
func (k *keyboard) hasInput(patience time.Duration) bool {
	descriptor := int(k.terminal.Fd())
	for {
		var readable unix.FdSet
		readable.Set(descriptor)
		timeout := unix.NsecToTimeval(patience.Nanoseconds())
		ready, err := unix.Select(descriptor+1, &readable, nil, nil, &timeout)
		if !errors.Is(err, unix.EINTR) {
			return ready > 0
		}
	}
}
