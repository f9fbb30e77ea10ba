package azure

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

// bucket is the objects.Bucket of a container.
type bucket struct {
	client      *container.Client
	isAnonymous bool
}

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

// versionOf drops the quotes, which headers have and listings lack.
func versionOf(etag *azcore.ETag) string { return strings.Trim(string(valueOf(etag)), `"`) }

func identityOf(size *int64, etag *azcore.ETag, modified *time.Time) storage.Identity {
	return storage.Identity{Size: valueOf(size), ETag: versionOf(etag), ModTime: valueOf(modified).UnixNano()}
}

// marksFolder is true of a directory in a hierarchical namespace, and of the empty blob with which Hadoop stands in for one.
func marksFolder(metadata map[string]*string) bool {
	for name, value := range metadata {
		if strings.EqualFold(name, "hdi_isfolder") && strings.EqualFold(valueOf(value), "true") {
			return true
		}
	}
	return false
}

// list makes the request of a page. The two kinds have different types.
func (b *bucket) list(ctx context.Context, q objects.Query) (_ *container.BlobHierarchyListSegment, next *string, _ error) {
	options := container.ListBlobsFlatOptions{Prefix: &q.Prefix, Include: container.ListBlobsInclude{Metadata: true}}
	if q.Token != "" {
		options.Marker = &q.Token
	} else if q.After != "" {
		options.StartFrom = new(q.Prefix + q.After)
	}
	if q.Delimiter != "" {
		same := container.ListBlobsHierarchyOptions{Prefix: options.Prefix, Include: options.Include, Marker: options.Marker, StartFrom: options.StartFrom}
		answer, err := b.client.NewListBlobsHierarchyPager(q.Delimiter, &same).NextPage(ctx)
		return answer.Segment, answer.NextMarker, err
	}
	answer, err := b.client.NewListBlobsFlatPager(&options).NextPage(ctx)
	if answer.Segment == nil {
		return nil, nil, err
	}
	return &container.BlobHierarchyListSegment{BlobItems: answer.Segment.BlobItems}, answer.NextMarker, err
}

func (b *bucket) ReadPage(ctx context.Context, q objects.Query) (objects.Page, error) {
	listed, next, err := b.list(ctx, q)
	if err != nil {
		return objects.Page{}, b.explain(err)
	}
	if listed == nil {
		return objects.Page{}, fault.New(fault.ErrStorage, "the endpoint's answer is not a listing of blobs")
	}
	var files, folders []storage.Entry
	isHierarchical := false
	for _, item := range listed.BlobItems {
		properties := valueOf(item.Properties)
		entry := storage.Entry{Name: valueOf(item.Name), Identity: identityOf(properties.ContentLength, properties.ETag, properties.LastModified)}
		isHierarchical = isHierarchical || properties.ResourceType != nil
		if entry.Size == 0 && (marksFolder(item.Metadata) || valueOf(properties.ResourceType) == "directory") {
			entry.Name = strings.TrimSuffix(entry.Name, "/") + "/"
		}
		files = append(files, entry)
	}
	for _, prefix := range listed.BlobPrefixes {
		isHierarchical = isHierarchical || prefix.Properties != nil
		folders = append(folders, storage.Entry{Name: valueOf(prefix.Name)})
	}
	page, err := objects.PageOf(q, files, folders, valueOf(next))
	// Such an account sorts a slash before all other characters, so a page's order says nothing of the next.
	page.Sorted = page.Sorted && !isHierarchical
	return page, err
}

func (b *bucket) Head(ctx context.Context, key string) (storage.Entry, error) {
	head, err := b.client.NewBlobClient(key).GetProperties(ctx, nil)
	if err != nil {
		return storage.Entry{}, b.explain(err)
	}
	if marksFolder(head.Metadata) {
		return storage.Entry{Dir: true}, nil
	}
	return storage.Entry{Identity: identityOf(head.ContentLength, head.ETag, head.LastModified)}, nil
}

func ifVersion(version string) *blob.AccessConditions {
	if version == "" {
		return &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)}}
	}
	return &blob.AccessConditions{ModifiedAccessConditions: &blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(`"` + version + `"`))}}
}

func (b *bucket) Get(ctx context.Context, key string, r *storage.Range, version string) (objects.Download, error) {
	options := new(blob.DownloadStreamOptions)
	if r != nil {
		options.Range = blob.HTTPRange{Offset: r.Offset, Count: r.Length}
	}
	if version != "" {
		options.AccessConditions = ifVersion(version)
	}
	answer, err := b.client.NewBlobClient(key).DownloadStream(ctx, options)
	if err != nil {
		return objects.Download{}, b.explain(err)
	}
	defer answer.Body.Close()
	if marksFolder(answer.Metadata) {
		return objects.Download{}, &objects.Refusal{Status: http.StatusNotFound}
	}
	data, err := objects.ReadBody(new(bytes.Buffer), answer.Body, valueOf(answer.ContentLength))
	return objects.Download{Data: data, Version: versionOf(answer.ETag), ContentRange: valueOf(answer.ContentRange)}, err
}

func (b *bucket) Put(ctx context.Context, key string, data []byte, version *string) error {
	options := new(blockblob.UploadOptions)
	if version != nil {
		options.AccessConditions = ifVersion(*version)
	}
	_, err := b.client.NewBlockBlobClient(key).Upload(ctx, streaming.NopCloser(bytes.NewReader(data)), options)
	return b.explain(err)
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	_, err := b.client.NewBlobClient(key).Delete(ctx, nil)
	return b.explain(err)
}

// causes has our words for Azure's error codes.
var causes = map[string]string{
	"ContainerNotFound":               "no such container",
	"AuthenticationFailed":            "the Azure key or signature is wrong, or has expired",
	"InvalidAuthenticationInfo":       "the Azure token is wrong, has expired, or is of another tenant",
	"AuthorizationPermissionMismatch": "access is denied to these Azure credentials, which need a role such as Storage Blob Data Reader or Contributor",
	"AuthorizationFailure":            "access is denied; check the credentials, and the account's network rules",
	"BlobArchived":                    "the blob is archived, and cannot be read until it is rehydrated",
	"BlobBeingRehydrated":             "the blob is archived, and cannot be read until it is rehydrated",
	"DirectoryIsNotEmpty":             "the folder is not empty",
}

func (b *bucket) explain(err error) error {
	answer, isAnswer := errors.AsType[*azcore.ResponseError](err)
	if !isAnswer {
		return err
	}
	r := &objects.Refusal{Status: answer.StatusCode, Code: answer.ErrorCode, Cause: causes[answer.ErrorCode]}
	switch r.Code {
	case "BlobAlreadyExists": // a 409 for If-None-Match
		r.Status = http.StatusPreconditionFailed
	case "BlobNotFound", "PathNotFound":
	default:
		r.IsOfBucket = true
	}
	// A private container hides from a request without credentials.
	if b.isAnonymous && (r.Code == "ResourceNotFound" || r.Code == "NoAuthenticationInformation" || r.Code == "PublicAccessNotPermitted") {
		r.Cause = "the container is missing or not public; leave out --no-sign-request"
	}
	return r
}
