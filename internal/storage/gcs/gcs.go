// Package gcs is the store of Google Cloud Storage. An object's version is its generation.
//
// Google's library finds the credentials. The five calls of the JSON API are made directly,
// since both of its clients for storage link gRPC, whose set-up would slow every start.
package gcs

import (
	"context"
	"net/http"
	"os"
	"strings"
	"sync"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

// Driver serves gs:// and gcs:// URLs.
var Driver = storage.Driver{
	Schemes: []string{"gs", "gcs"},
	Traits:  objects.Traits,
	New: func(settings storage.Settings) storage.Store {
		return objects.NewStore((&service{client: objects.NewHTTPClient(settings), isAnonymous: settings.Anonymous}).open)
	},
}

const googlesEndpoint = "https://storage.googleapis.com"

// service is what the buckets share.
type service struct {
	client      *http.Client
	isAnonymous bool

	mutex  sync.Mutex
	tokens oauth2.TokenSource
}

// open gives an emulator no credentials, as Google's clients do.
func (s *service) open(name string) (objects.Bucket, error) {
	b := &bucket{client: objects.Counting{Doer: s.client}, endpoint: googlesEndpoint, name: name}
	if emulator := strings.TrimSuffix(os.Getenv("STORAGE_EMULATOR_HOST"), "/"); emulator != "" {
		if !strings.Contains(emulator, "://") {
			emulator = "http://" + emulator
		}
		b.endpoint = strings.TrimSuffix(emulator, "/storage/v1")
		return b, nil
	}
	if s.isAnonymous {
		return b, nil
	}
	var err error
	b.tokens, err = s.findCredentials()
	return b, err
}

func (s *service) findCredentials() (oauth2.TokenSource, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.tokens == nil {
		// The context serves each later renewal of the token.
		ctx := context.WithValue(context.Background(), oauth2.HTTPClient, s.client)
		found, err := google.FindDefaultCredentials(ctx, "https://www.googleapis.com/auth/cloud-platform")
		if err != nil {
			return nil, fault.New(fault.ErrStorage, "%v; run gcloud auth application-default login, or give --no-sign-request for a public bucket", err)
		}
		s.tokens = found.TokenSource
	}
	return s.tokens, nil
}
