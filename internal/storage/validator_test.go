package storage

import (
	"os"
	"testing"
	"time"
)

func TestNoValidatorOfAFileThatWasWrittenAMomentAgo(t *testing.T) {
	p := place{t, New(Settings{}), t.TempDir()}
	p.write("a")
	file, err := p.Stat(t.Context(), p.path("a"))
	must(t, err)
	validatorAt := func(sinceWrite time.Duration) *Validator {
		v := NewView(t.Context(), p.Store, p.dir, func(string) bool { return false }, 1)
		v.started = time.Unix(0, file.ChangeTime).Add(sinceWrite)
		_, err := v.List(t.Context(), p.dir, Entry{}, ListOptions{})
		must(t, err)
		v.folders[p.dir].trusted = true // only the file is in question
		return v.Validator()
	}
	if validatorAt(time.Millisecond) != nil {
		t.Error("a second write in the same tick would not be seen")
	}
	w := validatorAt(time.Hour)
	if w == nil || !w.IsValid(t.Context()) {
		t.Fatal("a file that has rested has no validator that holds")
	}
	must(t, os.WriteFile(p.path("a"), []byte("other rows"), 0o666))
	if w.IsValid(t.Context()) {
		t.Error("the validator holds after a write in place")
	}
}
