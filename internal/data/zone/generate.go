//go:build ignore

// This program writes zones.zip. It needs make and a C compiler, and a folder in which the code and
// the data of one release from https://www.iana.org/time-zones are unpacked:
//
//	go run generate.go FOLDER
package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run generate.go FOLDER")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(source string) error {
	news, err := os.ReadFile(filepath.Join(source, "NEWS"))
	if err != nil {
		return err
	}
	release := regexp.MustCompile(`Release \w+`).Find(news)
	compiled, err := os.MkdirTemp("", "zones")
	if err != nil {
		return err
	}
	defer os.RemoveAll(compiled)
	// An empty PACKRATDATA leaves out backzone.
	compile := exec.Command("make", "-C", source, "DESTDIR="+compiled, "TZDIR=/zones", "PACKRATDATA=", "ZFLAGS=-b slim", "posix_only")
	if output, err := compile.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	archive, err := pack(os.DirFS(filepath.Join(compiled, "zones")), string(release))
	if err != nil {
		return err
	}
	return os.WriteFile("zones.zip", archive, 0o644)
}

// pack leaves out the files' times, so that one release always gives the same bytes.
func pack(zones fs.FS, comment string) ([]byte, error) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	if err := w.SetComment(comment); err != nil {
		return nil, err
	}
	err := fs.WalkDir(zones, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		rules, err := fs.ReadFile(zones, name)
		if err != nil {
			return err
		}
		file, err := w.Create(name)
		if err != nil {
			return err
		}
		_, err = file.Write(rules)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = w.Close()
	return archive.Bytes(), err
}
