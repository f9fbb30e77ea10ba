package metastore

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

const defaultPort = 9083

// parseURL returns each host with its port. Hive writes the scheme before every host.
func parseURL(location string) (addresses []string, _ security, _ error) {
	list, query, _ := strings.Cut(location, "?")
	for host := range strings.SplitSeq(list, ",") {
		address, err := parseHost(strings.TrimSpace(host))
		if err != nil {
			return nil, security{}, err
		}
		addresses = append(addresses, address)
	}
	wanted, err := parseSecurity(query)
	return addresses, wanted, err
}

func parseHost(host string) (string, error) {
	if !strings.Contains(host, "://") {
		host = "thrift://" + host
	}
	parsed, err := url.Parse(strings.TrimSuffix(host, "/"))
	if err != nil || !isOnlyHost(parsed) {
		return "", errors.New("it must be thrift://host[:port], with commas between hosts and brackets around an IPv6 address")
	}
	port := uint64(defaultPort)
	if parsed.Port() != "" {
		port, err = strconv.ParseUint(parsed.Port(), 10, 16)
	}
	if err != nil || port == 0 {
		return "", errors.New("a port must be from 1 to 65535")
	}
	return net.JoinHostPort(parsed.Hostname(), strconv.FormatUint(port, 10)), nil
}

func isOnlyHost(u *url.URL) bool {
	lacksBrackets := strings.Contains(u.Hostname(), ":") && u.Host[0] != '['
	return *u == url.URL{Scheme: "thrift", Host: u.Host} && u.Hostname() != "" && !lacksBrackets
}

// parseSecurity does not name a parameter that it does not know, since that may be a misplaced secret.
func parseSecurity(query string) (s security, _ error) {
	parameters, err := url.ParseQuery(query)
	if err != nil {
		return s, errors.New("its parameters must be name=value, with & between them and %25 for a %")
	}
	usesTLS, servicePrincipal := "false", ""
	known := map[string]*string{"tls": &usesTLS, "ca": &s.caFile, "cert": &s.certificateFile, "principal": &servicePrincipal}
	for name, values := range parameters {
		if known[name] == nil {
			return s, errors.New("it has an unknown parameter; a metastore takes tls, ca, cert and principal")
		}
		if len(values) > 1 || values[0] == "" {
			return s, fmt.Errorf("%s takes one value", name)
		}
		*known[name] = values[0]
	}
	s.usesTLS, err = strconv.ParseBool(usesTLS)
	switch {
	case err != nil:
		return s, errors.New("tls must be true or false")
	case !s.usesTLS && s.caFile+s.certificateFile != "":
		return s, errors.New("ca and cert need tls=true")
	case servicePrincipal != "":
		s.service, err = parsePrincipal(servicePrincipal)
	}
	return s, err
}

func parsePrincipal(text string) (*principal, error) {
	name, realm, _ := strings.Cut(text, "@")
	service, host, _ := strings.Cut(name, "/")
	if service == "" || host == "" || realm == "" {
		return nil, errors.New("principal must be the metastore's own, as in " + principalExample)
	}
	if strings.Contains(realm, ",") {
		return nil, errors.New("its parameters must come after the last host")
	}
	return &principal{service: service, host: host, realm: realm}, nil
}
