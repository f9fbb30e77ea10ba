// Package glue is the catalog at glue://[account], the AWS Glue Data Catalog.
//
// It makes its few JSON calls with the core of the AWS SDK. The SDK's own Glue client describes
// all of the service's operations at every start of the program, which would take a third longer.
package glue

import (
	"errors"
	"net/url"
	"regexp"
	"strings"

	"github.com/minisql/minisql/catalog"
)

// Driver is the kind of catalog.
var Driver = catalog.Driver{Schemes: []string{"glue"}, New: newCatalog}

func newCatalog(location string, settings catalog.Settings) (catalog.Resolver, error) {
	account, region, err := parseURL(location)
	if err != nil {
		return nil, err
	}
	return catalog.OnServer(settings.Name, &server{account: account, client: &client{settings: settings, region: region}}), nil
}

func parseURL(location string) (account, region string, err error) {
	account, query, _ := strings.Cut(strings.TrimPrefix(location, "glue://"), "?")
	account = strings.TrimSuffix(account, "/")
	if !regexp.MustCompile(`^(\d{12})?$`).MatchString(account) {
		return "", "", errors.New("only the 12 digits of an AWS account may follow glue://, as in glue://123456789012?region=eu-west-1")
	}
	parameters, err := url.ParseQuery(query)
	regions := parameters["region"]
	delete(parameters, "region")
	switch {
	case err != nil || len(parameters) > 0:
		return "", "", errors.New("the only parameter of glue:// is region; its other settings are those of the AWS SDK, such as AWS_PROFILE")
	case regions == nil:
		return account, "", nil
	case len(regions) > 1 || !isRegion(regions[0]):
		return "", "", errors.New("region must be the name of one region, such as eu-west-1")
	default:
		return account, regions[0], nil
	}
}
