package glue

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
)

// awsPartitions has the domains of each group of regions. The last one takes all other regions.
var awsPartitions = []struct{ regionPrefix, domain, dualStackDomain string }{
	{"cn-", "amazonaws.com.cn", "api.amazonwebservices.com.cn"},
	{"eusc-", "amazonaws.eu", "api.amazonwebservices.eu"},
	{"us-iso-", "c2s.ic.gov", "api.aws.ic.gov"},
	{"us-isob-", "sc2s.sgov.gov", "api.aws.scloud"},
	{"eu-isoe-", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk"},
	{"us-isof-", "csp.hci.ic.gov", "api.aws.hci.ic.gov"},
	{"", "amazonaws.com", "api.aws"},
}

// isRegion keeps a region from changing the domain of the host whose name it is part of.
func isRegion(name string) bool {
	return regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`).MatchString(name)
}

// endpointOf follows the endpoint rules of Glue's service model.
func endpointOf(settings aws.Config) (string, error) {
	switch {
	case settings.Region == "":
		return "", errors.New("no AWS region is set; write glue://?region=REGION, set AWS_REGION, or give the profile a region")
	case !isRegion(settings.Region):
		return "", errors.New("the AWS region of the environment or the profile is not a name such as eu-west-1")
	}
	wantsFIPS := firstSetting(settings, endpointSettings.GetUseFIPSEndpoint) == aws.FIPSEndpointStateEnabled
	wantsDualStack := firstSetting(settings, endpointSettings.GetUseDualStackEndpoint) == aws.DualStackEndpointStateEnabled
	if custom := customEndpoint(settings); custom != "" {
		if wantsFIPS || wantsDualStack {
			return "", errors.New("the AWS settings have an endpoint URL, which cannot be combined with FIPS or dual stack")
		}
		return custom, checkEndpoint(custom)
	}
	service, domain := "glue", ""
	if wantsFIPS {
		service = "glue-fips"
	}
	for _, partition := range awsPartitions {
		if strings.HasPrefix(settings.Region, partition.regionPrefix) {
			domain = partition.domain
			if wantsDualStack {
				domain = partition.dualStackDomain
			}
			break
		}
	}
	return "https://" + service + "." + settings.Region + "." + domain, nil
}

func checkEndpoint(endpoint string) error {
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || parsed.User != nil {
		return errors.New("the endpoint URL in the AWS settings must have the form https://host[:port] or http://host[:port]")
	}
	return nil
}

// customEndpoint takes the environment before the profile, and within each Glue's own URL before that of all services.
func customEndpoint(settings aws.Config) string {
	general := aws.ToString(settings.BaseEndpoint)
	isIgnored, _, _ := config.GetIgnoreConfiguredEndpoints(context.Background(), settings.ConfigSources)
	if isIgnored || os.Getenv("AWS_ENDPOINT_URL") != "" && os.Getenv("AWS_ENDPOINT_URL_GLUE") == "" {
		return general
	}
	own := firstSetting(settings, func(source endpointSettings, ctx context.Context) (string, bool, error) {
		return source.GetServiceBaseEndpoint(ctx, "Glue")
	})
	return cmp.Or(own, general)
}

// endpointSettings are those of the environment, or of a profile.
type endpointSettings interface {
	GetUseFIPSEndpoint(context.Context) (aws.FIPSEndpointState, bool, error)
	GetUseDualStackEndpoint(context.Context) (aws.DualStackEndpointState, bool, error)
	GetServiceBaseEndpoint(ctx context.Context, service string) (string, bool, error)
}

func firstSetting[T any](settings aws.Config, get func(endpointSettings, context.Context) (T, bool, error)) (unset T) {
	for _, source := range settings.ConfigSources {
		if source, has := source.(endpointSettings); has {
			if value, isSet, _ := get(source, context.Background()); isSet {
				return value
			}
		}
	}
	return unset
}
