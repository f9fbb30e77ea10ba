package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

// flood has far more output than a pipe or a terminal holds, so it runs for as long as nobody reads it.
var flood = "SELECT *" + strings.Repeat(", name, phone", 40) + " FROM hindex.users;"

// command returns minisql on the test warehouse. It is killed if it hangs.
func command(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return exec.CommandContext(ctx, "minisql", append([]string{"-w", testdata + "/warehouse", "--index-dir", t.TempDir()}, args...)...)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type piped struct {
	*exec.Cmd
	t      *testing.T
	stdin  io.WriteCloser
	pipe   io.ReadCloser
	stdout *bufio.Reader
	stderr strings.Builder
}

func startPiped(t *testing.T, args ...string) *piped {
	t.Parallel()
	p := &piped{Cmd: command(t, args...), t: t}
	var err error
	p.stdin, err = p.StdinPipe()
	must(t, err)
	p.pipe, err = p.StdoutPipe()
	must(t, err)
	p.stdout, p.Stderr = bufio.NewReader(p.pipe), &p.stderr
	must(t, p.Start())
	return p
}

func (p *piped) expectLine(start string) {
	p.t.Helper()
	if line, err := p.stdout.ReadString('\n'); !strings.HasPrefix(line, start) {
		p.t.Fatalf("got the line %q, %v; want %q", line, err, start)
	}
}

func (p *piped) expectExit(code int, stderr string) {
	p.t.Helper()
	if err := p.Wait(); p.ProcessState.ExitCode() != code || p.stderr.String() != stderr {
		p.t.Errorf("ended with %v and %q, want %d and %q", err, &p.stderr, code, stderr)
	}
}

func TestReaderLeavesEarly(t *testing.T) {
	p := startPiped(t, "-e", flood)
	p.expectLine("id\tname")
	must(t, p.pipe.Close())
	p.expectExit(0, "")
}

func TestInterruptCancelsTheScript(t *testing.T) {
	p := startPiped(t, "-e", flood+"SELECT 'the next statement'")
	p.expectLine("id\tname")
	must(t, p.Process.Signal(os.Interrupt))
	rest, err := io.ReadAll(p.stdout)
	must(t, err)
	if text := string(rest); strings.Count(text, "\n") >= 6000 || !strings.HasSuffix(text, "\n") || strings.Contains(text, "next") {
		t.Errorf("after the interrupt came %d bytes, ending in %q", len(text), text[max(0, len(text)-40):])
	}
	p.expectExit(130, "interrupted\n")
}

func TestSignalsEndARunThatCannotWrite(t *testing.T) {
	p := startPiped(t, "-e", flood)
	p.expectLine("id\tname")
	must(t, p.Process.Signal(syscall.SIGTERM))
	if err := p.Wait(); p.ProcessState.ExitCode() != 143 {
		t.Errorf("ended with %v", err)
	}
}

func TestStatementsRunAsTheyArrive(t *testing.T) {
	p := startPiped(t, "--no-header")
	for _, word := range []string{"first", "second"} {
		_, err := io.WriteString(p.stdin, "SELECT '"+word+"';\n")
		must(t, err)
		p.expectLine(word)
	}
	must(t, p.Process.Signal(os.Interrupt))
	p.expectExit(130, "interrupted\n")
}

func TestUnwritableOutputFails(t *testing.T) {
	readOnly, err := os.Open(os.DevNull)
	must(t, err)
	defer func() { must(t, readOnly.Close()) }()
	var stderr strings.Builder
	cmd := command(t, "-e", "SELECT 1")
	cmd.Stdout, cmd.Stderr = readOnly, &stderr
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != 1 || !strings.Contains(stderr.String(), "cannot write the result") {
		t.Errorf("ended with %v and %q", err, &stderr)
	}
}
