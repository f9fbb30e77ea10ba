package engine

import (
	"os"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
)

const secretVariablePrefix = "MINISQL_CATALOG_"

func catalogAddresses(config Config) (addresses []catalog.Address, err error) {
	for _, setting := range config.Catalogs {
		address, err := catalog.ParseAddress(setting)
		if err != nil {
			return nil, err
		}
		address.Timeout = config.CatalogTimeout
		addresses = append(addresses, address)
	}
	for i, address := range addresses {
		addresses[i].Secret = secretInEnvironment(secretVariablePrefix + strings.ToUpper(address.Name) + "_")
		// A secret without a name must not reach a second server.
		if addresses[i].Secret == (catalog.Secret{}) && isOnlyOneOverHTTP(addresses, address) {
			addresses[i].Secret = secretInEnvironment(secretVariablePrefix)
		}
	}
	for name, secret := range config.CatalogSecrets {
		at := slices.IndexFunc(addresses, func(a catalog.Address) bool { return strings.EqualFold(a.Name, name) })
		if at < 0 {
			return nil, fault.New(ErrInvalid, "CatalogSecrets has an entry for none of the Catalogs; one without a name is %s", catalog.DefaultName)
		}
		addresses[at].Secret = catalog.Secret(secret)
	}
	return addresses, nil
}

// secretInEnvironment drops the line end that a secret has when it was read from a file.
func secretInEnvironment(prefix string) catalog.Secret {
	return catalog.Secret{Token: strings.TrimSpace(os.Getenv(prefix + "TOKEN")), Credential: strings.TrimSpace(os.Getenv(prefix + "CREDENTIAL"))}
}

func isOnlyOneOverHTTP(all []catalog.Address, address catalog.Address) bool {
	isOverHTTP := func(a catalog.Address) bool { return strings.HasPrefix(strings.ToLower(a.URL), "http") }
	isAnother := func(other catalog.Address) bool { return other.Name != address.Name && isOverHTTP(other) }
	return isOverHTTP(address) && !slices.ContainsFunc(all, isAnother)
}
