package catalog

import (
	"net/url"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// Address is where the server of a catalog is, with the settings for it.
type Address struct {
	URL string
	Settings
}

// secretWords end the names of the parameters that other clients take secrets by.
var secretWords = []string{"token", "credential", "secret", "password", "access-key"}

// ParseAddress takes URL or NAME=URL. Its errors never quote the text, which may hold a secret by mistake.
func ParseAddress(setting string) (Address, error) {
	name, location, hasName := strings.Cut(strings.TrimSpace(setting), "=")
	if !hasName || strings.Contains(name, "://") {
		name, location = DefaultName, strings.TrimSpace(setting)
	}
	address := Address{URL: strings.TrimSpace(location), Settings: Settings{Name: strings.ToLower(strings.TrimSpace(name))}}
	if !isCatalogName(address.Name) {
		return Address{}, fault.New(fault.ErrInvalid, "a catalog is given as URL or NAME=URL, and its name has only letters, digits and _")
	}
	if hasSecret(address.URL) {
		return Address{}, fault.New(fault.ErrInvalid, "the URL of the catalog %s has a user or a secret in it, which others can see; "+
			"set MINISQL_CATALOG_TOKEN or MINISQL_CATALOG_CREDENTIAL instead", address.Name)
	}
	return address, nil
}

func isCatalogName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == ""
}

func hasSecret(location string) bool {
	beforeQuery, query, _ := strings.Cut(location, "?")
	_, afterScheme, _ := strings.Cut(beforeQuery, "://")
	host, _, _ := strings.Cut(afterScheme, "/")
	parameters, _ := url.ParseQuery(query) // the driver reports a malformed one
	for name := range parameters {
		if slices.ContainsFunc(secretWords, func(word string) bool { return strings.HasSuffix(strings.ToLower(name), word) }) {
			return true
		}
	}
	return strings.Contains(host, "@")
}
