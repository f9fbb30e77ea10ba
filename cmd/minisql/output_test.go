package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func wantFiles(t *testing.T, dir, want string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("the folder has %q, want %q", got, want)
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s has %q, %v; want %q", path, got, err, want)
	}
}

// startWriting returns a run that has written one result to its file, and waits for more statements.
func startWriting(t *testing.T, path string) (cmd *exec.Cmd, stdin io.WriteCloser) {
	cmd = command(t, "-o", path, "--stats")
	stdin, err := cmd.StdinPipe()
	must(t, err)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	_, err = io.WriteString(stdin, "SELECT 1;\n")
	must(t, err)
	_, err = stderr.Read(make([]byte, 1))
	must(t, err)
	return cmd, stdin
}

func TestSignalLeavesNoFile(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		dir := t.TempDir()
		cmd, _ := startWriting(t, filepath.Join(dir, "a.csv"))
		must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 128+int(signal) {
			t.Errorf("%v: ended with %v", signal, err)
		}
		wantFiles(t, dir, "")
	}
}

func TestFileThatAppearsMeanwhileIsCached(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(dir, "a.csv")
	cmd, stdin := startWriting(t, path)
	must(t, os.WriteFile(path, []byte("theirs"), 0o600))
	must(t, stdin.Close())
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("ended with %v", err)
	}
	wantFiles(t, dir, "a.csv")
	wantText(t, path, "theirs")
}

// A limit on the size of files stands in for a full disk.
func TestFailedWriteLeavesNoFile(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"a.csv", "a.parquet"} {
		dir := t.TempDir()
		args := command(t, "-e", flood, "-o", filepath.Join(dir, name)).Args
		cmd := exec.Command("/bin/sh", append([]string{"-c", `ulimit -f 8; exec "$@"`, "sh"}, args...)...)
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 1 || !strings.Contains(string(out), name+" was not written: file too large") {
			t.Errorf("ended with %v and %q", err, out)
		}
		wantFiles(t, dir, "")
	}
}

func TestREPLWritesTheNextStatementToAFile(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, "out"), 0o700))
	path := filepath.Join(home, "out", "My File.csv")
	term := startREPL(t, home)
	term.press("format vertical\routput ~/ou\tMy File.csv\rSELECT 6 * 7 AS n;\r", "wrote ", prompt)
	term.press("SELECT 6 * 8 AS n;\r", "n | 48", prompt)
	term.press("output '"+path+"'\r", "--force replaces it", prompt)
	term.press("output --force "+path+"; SELECT 1 / 0;\r", "error: ", prompt)
	wantText(t, path, "n\n42\n")
	term.press("OUTPUT "+path+" --force; SELECT 1 AS m;\r", "wrote ", prompt)
	wantText(t, path, "m\n1\n")
	wantFiles(t, filepath.Dir(path), "My File.csv")
	term.press("format parquet\r", "not for a terminal", prompt)
}

func TestParquetIsRefusedOnATerminal(t *testing.T) {
	t.Parallel()
	term := startTerminal(t, t.TempDir(), "--format", "parquet", "-e", "SELECT 1")
	term.expect("not for a terminal")
	term.expectExit(2)
}
