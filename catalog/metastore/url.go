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

// security is how a connection is protected, and how it proves who calls.
type security struct{}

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
	if query != "" {
		return nil, security{}, errors.New("it takes no parameters")
	}
	return addresses, security{}, nil
}

func parseHost(host string) (string, error) {
	if !strings.Contains(host, "://") {
		host = "thrift://" + host
	}
	parsed, err := url.Parse(strings.TrimSuffix(host, "/"))
	if err != nil || parsed.Scheme != "thrift" || parsed.Hostname() == "" || parsed.User != nil || parsed.Path != "" || parsed.Fragment != "" {
		return "", errors.New("it must be thrift://host[:port], with commas between hosts and brackets around an IPv6 address")
	}
	port := uint64(defaultPort)
	if parsed.Port() != "" {
		port, err = strconv.ParseUint(parsed.Port(), 10, 16)
	}
	if err != nil || port == 0 {
		return "", errors.New("a port must be from 1 to 65535")
	}
	return net.JoinHostPort(parsed.Hostname(), fmt.Sprint(port)), nil
}
