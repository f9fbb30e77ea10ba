package hindex

import (
	"strings"

	"github.com/minisql/minisql/internal/storage"
)

// IsOwnPath reports whether a path, relative to the index folder, is one that a store uses or may come to use.
func IsOwnPath(relative string) bool {
	first, _, _ := strings.Cut(relative, "/")
	_, isIndex := idOfFolder(storage.Entry{Name: first, Dir: true})
	return isIndex || first == registryName || first == storage.LockName || strings.HasSuffix(first, copySuffix)
}
