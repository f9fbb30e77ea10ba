package output

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/output/guard"
	"github.com/minisql/minisql/internal/storage"
)

// File is a place for rows that CheckFile has accepted.
type File struct {
	Name    string // as the user wrote it
	target  *guard.Target
	format  Format
	replace bool
}

// CheckFile tells, before any statement runs, whether rows may go to the file called name.
// With no format, the extension gives one.
func CheckFile(ctx context.Context, db *engine.DB, name string, format Format, force bool) (file File, err error) {
	file = File{Name: name, format: format}
	if file.target, err = Locate(ctx, db, name); err != nil {
		return file, file.failed(err)
	}
	file.replace = file.target.Exists()
	if format == "" || format == Auto {
		file.format = FormatOfFile(name)
	}
	switch {
	case file.format == "":
		return file, file.failed(errors.New("it does not end in .csv, .tsv, .jsonl or .parquet, so name a format"))
	case file.replace && !force:
		return file, file.failed(errors.New("the file exists; --force replaces it"))
	}
	return file, nil
}

// FormatOfFile returns the format that a file's extension stands for, or "".
func FormatOfFile(name string) Format {
	formats := map[string]Format{".csv": CSV, ".tsv": TSV, ".jsonl": JSONL, ".ndjson": JSONL, ".parquet": Parquet}
	return formats[strings.ToLower(filepath.Ext(name))]
}

// Locate finds the file that a name means, unless it is one that db's tables or indexes must be spared.
func Locate(ctx context.Context, db *engine.DB, name string) (*guard.Target, error) {
	written, err := storage.Resolve(name)
	if err != nil || !storage.TraitsOf(written).Mounted {
		return nil, errors.New("only a local file can be written")
	}
	if slices.Contains(strings.Split(name, "/"), "..") && !strings.HasPrefix(name, "file:") {
		if written, err = pastDots(name); err != nil {
			return nil, err
		}
	}
	path := ""
	info, err := os.Stat(written)
	switch {
	case strings.HasSuffix(name, "/"), err == nil && info.IsDir():
		err = errors.New("it is a folder; name a file")
	case err == nil && !info.Mode().IsRegular():
		err = ErrSpecialFile
	case err == nil:
		path, err = filepath.EvalSymlinks(written)
	case errors.Is(err, fs.ErrNotExist):
		path, err = newPath(written)
	}
	if err != nil {
		return nil, err
	}
	return guard.LakeOf(ctx, db).Check(ctx, path, written)
}

// ErrSpecialFile refuses what is neither a file nor a folder.
var ErrSpecialFile = errors.New("it is a device or a pipe, which cannot be written whole or not at all; redirect standard output instead")

// pastDots takes .. as the system does: after a link, it leads to the parent of the link's target.
func pastDots(name string) (string, error) {
	if !filepath.IsAbs(name) {
		current, err := os.Getwd()
		if err != nil {
			return "", err
		}
		name = current + "/" + name
	}
	dir, base := filepath.Split(name)
	dir, err := filepath.EvalSymlinks(dir)
	return filepath.Join(dir, base), err
}

func newPath(written string) (string, error) {
	if _, err := os.Lstat(written); err == nil {
		return "", errors.New("it is a link that leads nowhere")
	}
	dir, err := filepath.EvalSymlinks(filepath.Dir(written))
	return filepath.Join(dir, filepath.Base(written)), err
}
