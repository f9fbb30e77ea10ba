package engine

import (
	"slices"
	"sync"
)

// warnings are those of one statement. They are safe for concurrent use.
type warnings struct {
	mutex    sync.Mutex
	messages []string
}

// add reports whether a message is new. A statement that starts afresh gives its warnings again.
func (w *warnings) add(message string) bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if slices.Contains(w.messages, message) {
		return false
	}
	w.messages = append(w.messages, message)
	return true
}

// Warnings returns what the statement has met so far that does not fail it, such as an index that is out of date.
// They are final once Next has returned false or Close has been called.
func (r *Rows) Warnings() []string {
	r.warnings.mutex.Lock()
	defer r.warnings.mutex.Unlock()
	return slices.Clone(r.warnings.messages)
}
