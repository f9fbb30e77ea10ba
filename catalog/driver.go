package catalog

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/table"
)

// Driver is a kind of catalog.
type Driver struct {
	// Schemes are those of its URLs. The driver without any takes the warehouse, a folder on a store.
	Schemes []string
	// New returns the catalog at a location, or says what is wrong with that, without quoting it.
	// It must be quick, and leave connections to the first call that needs them.
	New func(location string, settings Settings) (Resolver, error)
}

// DefaultTimeout is that of a call to a catalog's server.
const DefaultTimeout = 30 * time.Second

// Settings are the engine's settings for one catalog.
type Settings struct {
	// Name is in lower case.
	Name   string
	Tables *table.Reader
	// Timeout bounds a call, with its retries. 0 is DefaultTimeout.
	Timeout time.Duration
	Secret
}

// Secret is what proves to a catalog's server who calls.
type Secret struct {
	// Token is a bearer token.
	Token string
	// Credential is OAuth2's client_id:client_secret.
	Credential string
}

// Call makes one call to a catalog's server, and counts it. The context of call ends with the timeout.
// Its error names the catalog and has no secret. It is a fault.ErrNotFound only if that of call is.
func (s Settings) Call(ctx context.Context, call func(context.Context) error) error {
	stats.From(ctx).CatalogCalls.Add(1)
	timeout := cmp.Or(s.Timeout, DefaultTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	deadline, _ := limited.Deadline()
	err := call(limited)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	kind, cause := fault.ErrStorage, s.redact(err.Error())
	for _, known := range []error{fault.ErrNotFound, fault.ErrUnsupported, fault.ErrLimit} {
		if errors.Is(err, known) {
			kind = known
		}
	}
	if errors.Is(kind, fault.ErrStorage) && !time.Now().Before(deadline) {
		return fault.New(kind, "the catalog %s did not answer within %s, which --catalog-timeout sets: %s", s.Name, timeout, cause)
	}
	return fault.New(kind, "the catalog %s: %s", s.Name, cause)
}

// redact is for a server that echoes a request in its refusal.
func (s Secret) redact(text string) string {
	_, clientSecret, _ := strings.Cut(s.Credential, ":")
	for _, secret := range []string{s.Token, s.Credential, clientSecret} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}

var (
	drivers     = map[string]Driver{}
	ofWarehouse Driver
)

// Register adds a kind of catalog. It must not run beside any other call.
func Register(driver Driver) {
	if driver.Schemes == nil {
		ofWarehouse = driver
	}
	for _, scheme := range driver.Schemes {
		drivers[scheme] = driver
	}
}

// OpenURL returns the catalog at a URL.
func OpenURL(url string, settings Settings) (Resolver, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	scheme = strings.ToLower(scheme)
	driver, isKnown := drivers[scheme]
	if !isKnown {
		known := slices.Sorted(maps.Keys(drivers))
		return nil, fault.New(fault.ErrInvalid, "the URL of the catalog %s must begin with %s://", settings.Name, strings.Join(known, "://, "))
	}
	resolver, err := driver.New(scheme+"://"+rest, settings)
	if err != nil {
		return nil, fault.New(fault.ErrInvalid, "the URL of the catalog %s: %v", settings.Name, err)
	}
	return resolver, nil
}

// OpenWarehouse returns the catalog of the folders at a resolved path.
func OpenWarehouse(path string, tables *table.Reader) Resolver {
	resolver, _ := ofWarehouse.New(path, Settings{Name: DefaultName, Tables: tables}) // any path will do
	return resolver
}
