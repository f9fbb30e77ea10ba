// Package kerberos reads the user's tickets and settings where MIT's tools keep them.
package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
)

// ErrExpired is for a cache without a ticket that can still be used.
var ErrExpired = errors.New("the ticket in the cache has expired, or there is none; run kinit")

// LoadTicketCache reads the file that KRB5CCNAME names. It may panic on one that is cut short.
func LoadTicketCache() (*credentials.CCache, error) {
	name := cmp.Or(os.Getenv("KRB5CCNAME"), fmt.Sprintf("/tmp/krb5cc_%d", os.Getuid()))
	const advice = "run kinit with KRB5CCNAME set to a file"
	if kind, _, _ := strings.Cut(name, ":"); slices.Contains([]string{"API", "DIR", "KCM", "KEYRING", "MEMORY", "MSLSA"}, kind) {
		return nil, fmt.Errorf("a ticket cache of the type %s cannot be read; %s", kind, advice)
	}
	cache, err := credentials.LoadCCache(strings.TrimPrefix(name, "FILE:"))
	if err != nil {
		return nil, fmt.Errorf("cannot read the ticket cache: %w; %s", err, advice)
	}
	return cache, nil
}

// LoadConfig reads the file that KRB5_CONFIG names.
func LoadConfig() (*config.Config, error) {
	path := cmp.Or(os.Getenv("KRB5_CONFIG"), "/etc/krb5.conf")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the settings, whose file KRB5_CONFIG names: %w", err)
	}
	// Red Hat's file sets this to fallback, which the library refuses. We canonicalize no name.
	text = regexp.MustCompile(`(?m)^\s*dns_canonicalize_hostname\b.*$`).ReplaceAll(text, nil)
	settings, err := config.NewFromString(string(text))
	if _, isOfVersion4 := errors.AsType[config.UnsupportedDirective](err); err != nil && !isOfVersion4 {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}
