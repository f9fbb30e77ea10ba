// Package azure is the store of Azure's Blob Storage and Data Lake Storage. It speaks the blob protocol to both.
package azure

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

// Driver serves URLs such as abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH. Each scheme uses TLS.
var Driver = storage.Driver{
	Schemes:   []string{"abfss", "abfs", "wasbs", "wasb", "az"},
	Traits:    objects.Traits,
	Canonical: canonical,
	New: func(settings storage.Settings) storage.Store {
		return objects.NewStore(newAccounts(settings, objects.NewHTTPClient(settings)).open)
	},
}

// domains are Azure's. A table's log can name any host, and no other may get the user's token.
var domains = []string{"core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn", "fabric.microsoft.com"}

// canonical gives an account's two hosts one spelling, and takes DuckDB's ACCOUNT.blob.core.windows.net/CONTAINER.
func canonical(rest string) (string, error) {
	authority, path, _ := strings.Cut(rest, "/")
	name, host, hasHost := strings.Cut(authority, "@")
	if !hasHost && strings.Contains(authority, ".") {
		host = authority
		name, path, _ = strings.Cut(path, "/")
	}
	switch {
	case name == "":
		return "", fault.New(fault.ErrInvalid, "the URL names no container; write abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH")
	case host == "":
		return storage.Join(name, path), nil
	default:
		return storage.Join(name+"@"+strings.Replace(strings.ToLower(host), ".blob.", ".dfs.", 1), path), nil
	}
}

// accountOf returns the account of one of Azure's hosts, and its domain.
func accountOf(host string) (account, domain string, isAzure bool) {
	account, rest, _ := strings.Cut(host, ".")
	service, domain, _ := strings.Cut(rest, ".")
	isPlain := account != "" && strings.Trim(account, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	return account, domain, isPlain && (service == "dfs" || service == "blob") && slices.Contains(domains, domain)
}

// accounts makes the clients of containers, which share connections and a token.
type accounts struct {
	isAnonymous bool
	options     *container.ClientOptions
	credential  func() (azcore.TokenCredential, error)
}

func newAccounts(settings storage.Settings, client objects.Doer) *accounts {
	options := azcore.ClientOptions{
		Transport: objects.Counting{Doer: client},
		Retry:     policy.RetryOptions{MaxRetries: -1},
		Telemetry: policy.TelemetryOptions{Disabled: true},
	}
	return &accounts{settings.Anonymous, &container.ClientOptions{ClientOptions: options}, sync.OnceValues(newDefaultCredential)}
}

func (a *accounts) open(authority string) (objects.Bucket, error) {
	name, host, _ := strings.Cut(authority, "@")
	if text := os.Getenv("AZURE_STORAGE_CONNECTION_STRING"); text != "" && !a.isAnonymous {
		return a.byConnectionString(text, name, host)
	}
	ownAccount := cmp.Or(os.Getenv("AZURE_STORAGE_ACCOUNT"), os.Getenv("AZURE_STORAGE_ACCOUNT_NAME"))
	if host == "" && ownAccount == "" {
		return nil, fault.New(fault.ErrInvalid, "the URL names no account; write abfss://%s@ACCOUNT.dfs.core.windows.net, or set AZURE_STORAGE_ACCOUNT", name)
	}
	host = cmp.Or(host, ownAccount+".dfs."+domains[0])
	account, domain, isAzure := accountOf(host)
	if !isAzure {
		return nil, fault.New(fault.ErrInvalid, "%s is no host of Azure's storage; name another endpoint in AZURE_STORAGE_CONNECTION_STRING", host)
	}
	client, err := a.clientAt("https://"+account+".blob."+domain+"/"+url.PathEscape(name), account, account == ownAccount)
	return &bucket{client, a.isAnonymous}, err
}

// clientAt uses the key or the signature in the environment only for the account that it is of.
func (a *accounts) clientAt(address, account string, isOwn bool) (*container.Client, error) {
	key, signature := cmp.Or(os.Getenv("AZURE_STORAGE_KEY"), os.Getenv("AZURE_STORAGE_ACCOUNT_KEY")), os.Getenv("AZURE_STORAGE_SAS_TOKEN")
	switch {
	case a.isAnonymous:
		return container.NewClientWithNoCredential(address, a.options)
	case isOwn && key != "":
		credential, err := container.NewSharedKeyCredential(account, key)
		if err != nil {
			return nil, fault.New(fault.ErrInvalid, "AZURE_STORAGE_KEY is not in Base64")
		}
		return container.NewClientWithSharedKeyCredential(address, credential, a.options)
	case isOwn && signature != "":
		return container.NewClientWithNoCredential(address+"?"+strings.TrimPrefix(signature, "?"), a.options)
	}
	credential, err := a.credential()
	if err != nil {
		return nil, err
	}
	return container.NewClient(address, credential, a.options)
}

func (a *accounts) byConnectionString(text, name, host string) (objects.Bucket, error) {
	client, err := container.NewClientFromConnectionString(strings.TrimSpace(text), name, a.options)
	var endpoint *url.URL
	if err == nil {
		endpoint, err = url.Parse(client.URL())
	}
	if err != nil {
		return nil, fault.New(fault.ErrInvalid, "AZURE_STORAGE_CONNECTION_STRING needs AccountName and AccountKey, or BlobEndpoint and SharedAccessSignature")
	}
	// A container of the same name in another account has other data.
	wanted, _, namesAccount := accountOf(host)
	if given, _, isAzure := accountOf(endpoint.Host); isAzure && namesAccount && given != wanted {
		return nil, fault.New(fault.ErrInvalid, "AZURE_STORAGE_CONNECTION_STRING is of the account %s, not of %s", given, wanted)
	}
	return &bucket{client: client}, nil
}
