package hdfs

import (
	"cmp"
	"errors"
	"net"
	"os"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"
	"github.com/colinmarc/hdfs/v2/hadoopconf"
	krbclient "github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/credentials"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/kerberos"
)

func loadConfig() (hadoopconf.HadoopConf, error) {
	config, err := hadoopconf.LoadFromEnvironment()
	if err != nil {
		return nil, fault.New(fault.ErrInvalid, "cannot read Hadoop's configuration: %v", err)
	}
	for name, value := range config {
		config[name] = strings.TrimSpace(value) // as Hadoop does
	}
	return config, nil
}

// withDefaultCluster completes hdfs:///path.
func withDefaultCluster(rest string) (string, error) {
	if rest != "" && rest[0] != '/' {
		return rest, nil
	}
	config, err := loadConfig()
	if err != nil {
		return "", err
	}
	authority, isHDFS := strings.CutPrefix(cmp.Or(config["fs.defaultFS"], config["fs.default.name"]), "hdfs://")
	if !isHDFS {
		return "", fault.New(fault.ErrInvalid, "the URL names no name node, and fs.defaultFS in HADOOP_CONF_DIR is not hdfs://")
	}
	return strings.TrimSuffix(authority, "/") + rest, nil
}

// optionsFor takes a name service, or a name node's host.
func optionsFor(authority string) (options hdfs.ClientOptions, _ error) {
	config, err := loadConfig()
	if err != nil {
		return options, err
	}
	options = hdfs.ClientOptionsFromConf(config)
	options.DatanodeRecovery = true
	options.Addresses = config.NamenodesForNameservice(authority)
	if options.Addresses == nil {
		options.Addresses = []string{authority}
	}
	for i, address := range options.Addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			options.Addresses[i] = address + ":8020"
		}
	}
	return options, nil
}

// authenticate looks for credentials anew for each connection, since they may have been renewed.
func authenticate(options *hdfs.ClientOptions) (err error) {
	options.User = os.Getenv("HADOOP_USER_NAME")
	if current, err := user.Current(); options.User == "" && err == nil {
		options.User = current.Username
	}
	switch tokens := os.Getenv("HADOOP_TOKEN_FILE_LOCATION"); {
	case tokens != "":
		options.Token, err = hdfs.LoadDelegationTokenFile(tokens)
		if err != nil {
			return fault.New(fault.ErrStorage, "HADOOP_TOKEN_FILE_LOCATION: %v", err)
		}
	case options.KerberosClient != nil && options.KerberosServicePrincipleName == "":
		return fault.New(fault.ErrInvalid, "Hadoop's configuration asks for Kerberos, but has no dfs.namenode.kerberos.principal")
	case options.KerberosClient != nil:
		options.KerberosClient, err = kerberosClient()
		if err != nil {
			return fault.New(fault.ErrStorage, "Kerberos: %v", err)
		}
	case options.User == "":
		return fault.New(fault.ErrInvalid, "this user has no name; set HADOOP_USER_NAME")
	}
	return nil
}

func kerberosClient() (_ *krbclient.Client, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("the ticket cache is damaged; run kinit")
		}
	}()
	cache, err := kerberos.LoadTicketCache()
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(cache.GetEntries(), func(c *credentials.Credential) bool { return time.Now().Before(c.EndTime) }) {
		return nil, kerberos.ErrExpired
	}
	settings, err := kerberos.LoadConfig()
	if err != nil {
		return nil, err
	}
	return krbclient.NewFromCCache(cache, settings)
}
