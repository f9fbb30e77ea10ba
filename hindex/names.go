package hindex

import (
	"crypto/rand"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
)

const (
	registryName   = "indexes"
	folderSuffix   = ".index"
	manifestSuffix = ".manifest"
	segmentSuffix  = ".segment"
	pagesSuffix    = ".pages"
	flagSuffix     = ".damaged" // after the name of a manifest
	randomLength   = 16
)

// stem reduces an index's name to characters that are safe in any path.
func stem(name string) string {
	safe := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(name))
	return safe[:min(len(safe), 40)]
}

// An ID is a stem and a number, such as by_id-1.
func isID(id string) bool {
	name, number, _ := strings.Cut(id, "-")
	return name != "" && name == stem(name) && number != "" && types.AllDigits(number)
}

// splitID gives the number 0 for one that no writer would choose.
func splitID(id string) (stem string, number int) {
	stem, digits, _ := strings.Cut(id, "-")
	n, err := strconv.ParseUint(digits, 10, 62)
	if err != nil {
		return stem, 0
	}
	return stem, int(n)
}

func idOfFolder(entry storage.Entry) (string, bool) {
	id, ok := strings.CutSuffix(entry.Name, folderSuffix)
	return id, ok && entry.Dir && isID(id)
}

func (s *Store) folder(id string) string { return storage.Join(s.dir, id+folderSuffix) }

func (s *Store) path(id, file string) string { return storage.Join(s.folder(id), file) }

func randomName() string { return strings.ToLower(rand.Text()[:randomLength]) }

func isRandomName(name string) bool {
	const base32 = "abcdefghijklmnopqrstuvwxyz234567"
	return len(name) == randomLength && strings.Trim(name, base32) == ""
}

func newFileName(generation int, suffix string) string {
	return strconv.Itoa(generation) + "-" + randomName() + suffix
}

// finalName returns the name that a temporary file was to get, and any other name as it is.
func finalName(file string) string {
	hidden, isHidden := strings.CutPrefix(file, ".")
	final := strings.TrimRight(hidden, "0123456789")
	if !isHidden || final == hidden {
		return file
	}
	return final
}

func isTemporaryRegistry(file storage.Entry) bool {
	return !file.Dir && file.Name != registryName && finalName(file.Name) == registryName
}

// generationOf reads the name of a manifest, its flag, a segment, or a temporary file on its way to being one.
func generationOf(file string) (int, bool) {
	base, suffix, _ := strings.Cut(finalName(file), ".")
	parts := strings.Split(base, "-")
	generation, err := strconv.Atoi(parts[0])
	switch "." + suffix {
	case segmentSuffix, pagesSuffix, manifestSuffix, manifestSuffix + flagSuffix:
		return generation, err == nil && len(parts) > 1 && isRandomName(parts[1]) && !strings.Contains(file, "/")
	default:
		return 0, false
	}
}

func isPagesName(file string) bool {
	_, isOurs := generationOf(file)
	return isOurs && strings.HasSuffix(file, pagesSuffix)
}
