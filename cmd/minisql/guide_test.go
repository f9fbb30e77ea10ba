package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/minisql/minisql/catalog/metastore/metastoretest"
)

const (
	checkout  = "../.."
	guidePage = "docs/guide.md"
	// guideMetastore stands for the reader's own.
	guideMetastore = "thrift://metastore:9083"
	// endOfStep parts the output of the commands. The shell prints it on both sides of each exit code.
	endOfStep = "\x1e"
)

// guideStep is a command of the guide, and the output that the page shows for it.
type guideStep struct {
	line            int
	command, output string
}

// TestGuide types the guide's commands into one shell on a terminal, from `go install` on.
func TestGuide(t *testing.T) {
	steps := readGuide(t)
	metastore := startGuideMetastore(t)
	var script strings.Builder
	for _, step := range steps {
		fmt.Fprintf(&script, "%s\nprintf '%s%%d%s' $?\n", strings.ReplaceAll(step.command, guideMetastore, metastore), endOfStep, endOfStep)
	}
	parts := strings.Split(runOnTerminal(t, script.String()), endOfStep)
	if len(parts) != 2*len(steps)+1 {
		t.Fatalf("the shell ended after %d of %d commands:\n%s", len(parts)/2, len(steps), parts[len(parts)-1])
	}
	for i, step := range steps {
		output, exitCode := leftOnScreen(parts[2*i]), parts[2*i+1]
		if exitCode != "0" || withoutTimes(output) != withoutTimes(step.output) {
			t.Errorf("%s:%d: %s\nexits with %s and prints\n%s\nbut the page shows\n%s",
				guidePage, step.line, step.command, exitCode, output, step.output)
		}
	}
}

// startGuideMetastore returns the URL of a metastore that has the tables of the sample lake.
func startGuideMetastore(t *testing.T) string {
	shop, err := filepath.Abs(checkout + "/testdata/guide/lake/shop.db")
	must(t, err)
	server := metastoretest.Start(t, metastoretest.Hive3)
	server.AddTable(metastoretest.ORC("shop", "customers", shop+"/customers", []string{"id bigint", "name string", "email string", "city string"}))
	server.AddTable(metastoretest.ORC("shop", "logs", shop+"/logs", []string{"line bigint", "message string"}))
	orders := metastoretest.ORC("shop", "orders", shop+"/orders", []string{"order_id bigint", "customer_id bigint", "total decimal(9,2)"}, "day date")
	orders.SerDe = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"
	orders.InputFormat = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"
	server.AddTable(orders)
	for _, day := range []string{"2024-05-01", "2024-05-02", "2024-05-03"} {
		server.AddPartition("shop", "orders", "", day)
	}
	return server.URL()
}

// readGuide returns the commands of the page's code blocks. A command follows "$ ", and goes on while a quote is open.
func readGuide(t *testing.T) []*guideStep {
	page, err := os.ReadFile(checkout + "/" + guidePage)
	must(t, err)
	var steps []*guideStep
	var step *guideStep
	inBlock := false
	for i, line := range strings.Split(string(page), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			inBlock, step = !inBlock, nil
		case !inBlock && strings.HasPrefix(line, "    "):
			t.Fatalf("%s:%d: an indented block would not be run", guidePage, i+1)
		case !inBlock:
		case strings.HasPrefix(line, "$ "):
			step = &guideStep{line: i + 1, command: line[2:]}
			steps = append(steps, step)
		case step == nil:
			t.Fatalf("%s:%d: output without a command", guidePage, i+1)
		case strings.Count(step.command, `"`)%2 == 1:
			step.command += "\n" + line
		default:
			step.output += line + "\n"
		}
	}
	if len(steps) == 0 {
		t.Fatal("the guide has no commands")
	}
	return steps
}

// runOnTerminal runs a script at the root of the checkout. What it installs or puts in a temporary folder goes with the test.
func runOnTerminal(t *testing.T, script string) string {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	bin := t.TempDir()
	shell := exec.CommandContext(ctx, "sh", "-c", script)
	shell.Dir = checkout
	shell.Env = append(os.Environ(),
		"GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"), "TMPDIR="+t.TempDir(),
		"PAGER=", "MINISQL_WAREHOUSE=", "MINISQL_INDEX_DIR=", "MINISQL_CATALOG=")
	screen, err := pty.StartWithSize(shell, &pty.Winsize{Rows: 50, Cols: 100})
	must(t, err)
	defer screen.Close()
	shown, _ := io.ReadAll(screen) // On Linux, a terminal ends with an error and not with EOF.
	if err := shell.Wait(); err != nil {
		t.Fatalf("the shell failed with %v:\n%s", err, shown)
	}
	return string(shown)
}

var (
	overwritten = regexp.MustCompile(`(?m)^.*\r`)
	duration    = regexp.MustCompile(`[0-9.]+ m?s\b`)
	padding     = regexp.MustCompile(`(?m) +\|$`)
)

// leftOnScreen drops what a carriage return takes back, such as a progress bar.
func leftOnScreen(output string) string {
	return overwritten.ReplaceAllString(strings.ReplaceAll(output, "\r\n", "\n"), "")
}

// withoutTimes hides what differs between runs: a duration, and the padding that depends on its width.
func withoutTimes(output string) string {
	return padding.ReplaceAllString(duration.ReplaceAllString(output, "TIME"), " |")
}
