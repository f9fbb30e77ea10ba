package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding/unicode"
)

const testdata = "../../testdata"

func TestMain(m *testing.M) {
	// By default a process under the race detector sleeps for a second as it exits.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"minisql": main})
}

// TestScripts runs testdata/*.txtar. $TESTDATA is the repository's testdata folder.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "resave": resave},
		Setup: func(env *testscript.Env) error {
			root, err := filepath.Abs(testdata)
			env.Setenv("TESTDATA", root)
			env.Setenv("MINISQL_WAREHOUSE", filepath.Join(root, "warehouse"))
			return err
		},
	})
}

// exits CODE ARGS... runs minisql and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, code := ts.Exec("minisql", args[1:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// resave FORM FROM TO writes a script again as some editor would.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[1])
	var err error
	switch crlf := strings.ReplaceAll(text, "\n", "\r\n"); args[0] {
	case "crlf":
		text = crlf
	case "bom":
		text = "\ufeff" + text
	case "utf16le":
		text, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	case "utf16be":
		text, err = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	case "latin1":
		text = strings.ReplaceAll(text, "é", "\xe9")
	case "long-lines":
		text = strings.ReplaceAll(text, "SELECT", "SELECT"+strings.Repeat(" ", 100_000))
	default:
		ts.Fatalf("unknown form %q", args[0])
	}
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(text), 0o600))
}
