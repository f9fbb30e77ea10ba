package glue

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"glue://": " ", "glue:///": " ", "glue://?": " ", "glue://123456789012/": "123456789012 ",
		"glue://?region=us-gov-west-1":          " us-gov-west-1",
		"glue://123456789012?region=eu-west-1":  "123456789012 eu-west-1",
		"glue://eu-west-1":                      "12 digits",
		"glue://123456789012/crm":               "12 digits",
		"glue://?profile=prod":                  "the only parameter",
		"glue://?region=eu-west-1;x":            "the only parameter",
		"glue://?region=":                       "one region",
		"glue://?region=a&region=b":             "one region",
		"glue://?region=eu-west-1.example.com/": "one region",
	} {
		account, region, err := parseURL(url)
		if err == nil && account+" "+region != want || err != nil && (want[0] == ' ' || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %q and %v, want %q", url, account, region, err, want)
		}
	}
}

const profiles = `
[profile general]
region = us-east-2
endpoint_url = http://profile
[profile own]
region = us-east-2
endpoint_url = http://profile
services = custom
[profile fips]
region = us-east-2
use_fips_endpoint = true
[services custom]
glue =
  endpoint_url = http://profile-glue
`

// No request is sent: a session only works out its endpoint.
func TestEndpoints(t *testing.T) {
	const fips, dualStack = " AWS_USE_FIPS_ENDPOINT=true", " AWS_USE_DUALSTACK_ENDPOINT=true"
	for variables, want := range map[string]string{
		"AWS_REGION=eu-west-1":                    "https://glue.eu-west-1.amazonaws.com",
		"AWS_DEFAULT_REGION=xx-new-9":             "https://glue.xx-new-9.amazonaws.com",
		"AWS_REGION=us-gov-west-1" + fips:         "https://glue-fips.us-gov-west-1.amazonaws.com",
		"AWS_REGION=us-east-1" + dualStack:        "https://glue.us-east-1.api.aws",
		"AWS_REGION=us-east-1" + fips + dualStack: "https://glue-fips.us-east-1.api.aws",
		"AWS_REGION=cn-north-1":                   "https://glue.cn-north-1.amazonaws.com.cn",
		"AWS_REGION=cn-north-1" + dualStack:       "https://glue.cn-north-1.api.amazonwebservices.com.cn",
		"AWS_REGION=us-isob-east-1":               "https://glue.us-isob-east-1.sc2s.sgov.gov",
		"AWS_REGION=eusc-de-east-1":               "https://glue.eusc-de-east-1.amazonaws.eu",

		"AWS_PROFILE=fips": "https://glue-fips.us-east-2.amazonaws.com",
		"AWS_PROFILE=fips AWS_USE_FIPS_ENDPOINT=false": "https://glue.us-east-2.amazonaws.com",
		"AWS_PROFILE=general":                          "http://profile",
		"AWS_PROFILE=own":                              "http://profile-glue",
		"AWS_PROFILE=own AWS_ENDPOINT_URL=http://all":  "http://all",
		"AWS_PROFILE=own AWS_ENDPOINT_URL=http://all AWS_ENDPOINT_URL_GLUE=http://glue": "http://glue",
		"AWS_PROFILE=own AWS_IGNORE_CONFIGURED_ENDPOINT_URLS=true":                      "https://glue.us-east-2.amazonaws.com",

		"AWS_ENDPOINT_URL=http://all":                          "no AWS region is set",
		"AWS_REGION=example.com/":                              "is not a name",
		"AWS_PROFILE=own" + fips:                               "cannot be combined",
		"AWS_PROFILE=own AWS_ENDPOINT_URL=localhost:4566":      "must have the form",
		"AWS_PROFILE=own AWS_ENDPOINT_URL=http://a:secret@all": "must have the form",
	} {
		config := writeFile(t, filepath.Join(t.TempDir(), "config"), profiles)
		setAWSVariables(t, append(strings.Fields(variables), "AWS_CONFIG_FILE="+config)...)
		s, err := newSession("")
		if err == nil && s.endpoint != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %+v and %v, want %s", variables, s, err, want)
		}
	}
}
