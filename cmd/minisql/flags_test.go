package main

import (
	"bufio"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/output"
	"github.com/minisql/minisql/internal/sql/parse"
)

func TestMemoryLimit(t *testing.T) {
	const refused = 0
	for text, want := range map[string]int64{
		"512MB": 512e6, "2GiB": 2 << 30, "1.5g": 15e8, "64 MiB": 64 << 20, "1000": 1000,
		"": refused, "0": refused, "-1GB": refused, "lots": refused, "1,5GB": refused, "10EiB": refused, "50%": refused,
	} {
		o, err := parseFlags([]string{"--memory-limit", text})
		if (err != nil) != (want == refused) || err == nil && o.engine.MemoryLimit != want {
			t.Errorf("%q: got %+v, %v; want %d", text, o, err, want)
		}
	}
}

func TestS3Flags(t *testing.T) {
	o, err := parseFlags([]string{"--s3-timeout", "1m30s", "--no-sign-request"})
	if err != nil || o.engine.S3Timeout != 90*time.Second || !o.engine.NoSignRequest {
		t.Errorf("got %+v, %v", o, err)
	}
	for _, text := range []string{"", "0", "-1s", "30", "soon"} {
		if _, err := parseFlags([]string{"--s3-timeout", text}); err == nil {
			t.Errorf("%q was taken for a time", text)
		}
	}
}

func TestRequestsAreReportedForObjectStores(t *testing.T) {
	for args, want := range map[string]bool{"-w lake": false, "-w s3": false, "-w s3://b/p": true, "-w . --index-dir S3A://b": true} {
		o, err := parseFlags(strings.Fields(args))
		if err != nil {
			t.Fatal(err)
		}
		var console output.Console
		if o.configure(&console); console.Remote != want {
			t.Errorf("%s: got %v", args, console.Remote)
		}
	}
}

type endlessLine struct{}

func (endlessLine) Read(p []byte) (int, error) { return len(p), nil }

func TestEndlessLineIsRefused(t *testing.T) {
	if _, err := new(script).readLine(bufio.NewReaderSize(endlessLine{}, parse.MaxStatementSize/2)); !errors.Is(err, parse.ErrTooLong) {
		t.Errorf("got %v", err)
	}
}
