package s3

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// mostPagesInFlight bounds the requests of all the listings in a bucket.
const mostPagesInFlight = 64

// pageQuery asks for one page. It starts at the token if there is one, or else after a name below the prefix.
type pageQuery struct{ prefix, delimiter, after, token string }

// keyPage is one answer to ListObjectsV2.
type keyPage struct {
	// keys lack the prefix, and folders are keys that end in the delimiter.
	keys []storage.Entry
	// sorted is whether the store gave the keys in order. Only then are they in order here.
	sorted bool
	// token leads to the next page. The last has none.
	token string
}

func (o object) listPage(ctx context.Context, q pageQuery) (keyPage, error) {
	select {
	case o.bucket.pagesInFlight <- struct{}{}:
		defer func() { <-o.bucket.pagesInFlight }()
	case <-ctx.Done():
		return keyPage{}, fault.InFile(ctx.Err(), o.path)
	}
	var answer *s3.ListObjectsV2Output
	var items listedItems
	err := o.send(ctx, func(option func(*s3.Options)) (err error) {
		answer, err = o.bucket.client.ListObjectsV2(ctx, q.input(o.bucket.name), s3.WithAPIOptions(items.takeFromAnswer), option)
		return err
	})
	if err != nil {
		return keyPage{}, err
	}
	page, err := q.pageOf(answer, items)
	return page, fault.InFile(err, o.path)
}

func (q pageQuery) input(bucket string) *s3.ListObjectsV2Input {
	// XML cannot carry every character that a key can have.
	input := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &q.prefix, EncodingType: types.EncodingTypeUrl}
	if q.delimiter != "" {
		input.Delimiter = &q.delimiter
	}
	if q.token != "" {
		input.ContinuationToken = &q.token
	} else if q.after != "" {
		input.StartAfter = aws.String(q.prefix + q.after)
	}
	return input
}

// pageOf joins what the SDK has read of an answer and the items that were taken from it before.
func (q pageQuery) pageOf(answer *s3.ListObjectsV2Output, items listedItems) (page keyPage, err error) {
	if answer.IsTruncated == nil && answer.Name == nil {
		return page, errors.New("the endpoint's answer is not an S3 listing")
	}
	if aws.ToBool(answer.IsTruncated) {
		page.token = aws.ToString(answer.NextContinuationToken)
		if page.token == "" || page.token == q.token {
			return page, errors.New("the object store's listing does not lead on to its next page")
		}
	}
	for _, item := range answer.Contents {
		items.objects = append(items.objects, storage.Entry{Name: aws.ToString(item.Key), Identity: objectIdentity(item.Size, item.ETag, item.LastModified)})
	}
	for _, folder := range answer.CommonPrefixes {
		items.folders = append(items.folders, storage.Entry{Name: aws.ToString(folder.Prefix)})
	}
	page.keys = append(items.objects, items.folders...)
	for i := range page.keys {
		key, inside := page.keys[i].Name, false
		if answer.EncodingType == types.EncodingTypeUrl {
			key, err = unescapeKey(key)
		}
		key, inside = strings.CutPrefix(key, q.prefix)
		if err != nil || !inside {
			return page, fault.New(fault.ErrStorage, "the object store listed the key %q, which is not in this folder", page.keys[i].Name)
		}
		page.keys[i].Name = key
	}
	objects, folders := page.keys[:len(items.objects)], page.keys[len(items.objects):]
	page.sorted = slices.IsSortedFunc(objects, storage.ByName) && slices.IsSortedFunc(folders, storage.ByName)
	if page.sorted && len(objects) > 0 && len(folders) > 0 {
		slices.SortFunc(page.keys, storage.ByName)
	}
	return page, nil
}

// unescapeKey stops after the last escape. That is mostly a partition's "=", before a long name that needs no work.
func unescapeKey(key string) (string, error) {
	end := 0
	if strings.Contains(key, "+") {
		end = len(key)
	} else if last := strings.LastIndexByte(key, '%'); last >= 0 {
		end = min(last+len("%3D"), len(key))
	}
	start, err := url.QueryUnescape(key[:end])
	return start + key[end:], err
}
