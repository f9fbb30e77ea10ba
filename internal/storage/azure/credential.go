package azure

import (
	"context"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
)

// defaultCredential explains its failures, which are not worth another attempt.
type defaultCredential struct{ azcore.TokenCredential }

func newDefaultCredential() (azcore.TokenCredential, error) {
	credential, err := azidentity.NewDefaultAzureCredential(nil)
	if err != nil {
		return nil, errNoToken(err)
	}
	return defaultCredential{credential}, nil
}

func (c defaultCredential) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	token, err := c.TokenCredential.GetToken(ctx, options)
	if err != nil {
		return token, errNoToken(err)
	}
	return token, nil
}

// errNoToken keeps the code with which Entra ID names a cause. The rest is many lines on each source of credentials.
func errNoToken(cause error) error {
	code := lazy.Regexp(`AADSTS\d+`)().FindString(cause.Error())
	if code != "" {
		return fault.New(fault.ErrStorage, "Microsoft Entra ID has refused the Azure credentials (%s)", code)
	}
	return fault.New(fault.ErrStorage, "found no Azure credentials that work; run az login, set AZURE_STORAGE_CONNECTION_STRING, or give --no-sign-request for a public container")
}
