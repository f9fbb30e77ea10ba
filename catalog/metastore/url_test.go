package metastore

import (
	"reflect"
	"strings"
	"testing"
)

func TestHostsOfURL(t *testing.T) {
	for url, want := range map[string]string{
		"thrift://a":                       "a:9083",
		"thrift://a:1/":                    "a:1",
		"thrift://a,b:2":                   "a:9083 b:2",
		"thrift://a:9083, THRIFT://b:9084": "a:9083 b:9084",
		"thrift://[::1],[fe80::1]:7":       "[::1]:9083 [fe80::1]:7",
		"thrift://hive_metastore/?tls=1":   "hive_metastore:9083",
	} {
		if got, _, err := parseURL(url); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s has %q and %v, want %s", url, got, err, want)
		}
	}
}

func TestSecurityOfURL(t *testing.T) {
	_, got, err := parseURL("thrift://a,b?tls=true&ca=/etc/ca.pem&cert=my%20own.pem&principal=hive/_HOST@EXAMPLE.COM")
	want := security{usesTLS: true, caFile: "/etc/ca.pem", certificateFile: "my own.pem", service: &principal{"hive", "_HOST", "EXAMPLE.COM"}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v and %v", got, err)
	}
	if service := got.service.at("MS.example.com"); service.host != "ms.example.com" {
		t.Errorf("got %v", service)
	}
}

func TestBadURLs(t *testing.T) {
	for rest, want := range map[string]string{
		"":                             "must be thrift://host",
		"a,":                           "must be thrift://host",
		"a/hunter2":                    "must be thrift://host",
		"a,http://b":                   "must be thrift://host",
		"hunter2@a":                    "must be thrift://host",
		"a:hunter2":                    "must be thrift://host",
		"::1":                          "brackets",
		"fe80::1:9083":                 "brackets",
		"a:0":                          "from 1 to 65535",
		"a:65536":                      "from 1 to 65535",
		"a?hunter2=1":                  "unknown parameter",
		"a?tls=hunter2":                "true or false",
		"a?tls":                        "tls takes one value",
		"a?tls=true&tls=false":         "tls takes one value",
		"a?tls=true;ca=x":              "name=value",
		"a?ca=hunter2":                 "need tls=true",
		"a?principal=hunter2@REALM":    "the metastore's own",
		"a?principal=hunter2/_HOST":    "the metastore's own",
		"a?principal=h/_HOST@R,b:9083": "after the last host",
	} {
		_, _, err := parseURL("thrift://" + rest)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v, want %s", rest, err, want)
		}
	}
}
