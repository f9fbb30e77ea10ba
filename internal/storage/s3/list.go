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
	"github.com/minisql/minisql/internal/storage/objects"
)

func (s *store) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	o, err := s.object(dir)
	if err != nil {
		return nil, err
	}
	return o.bucket.lister.List(ctx, dir, o.key, options)
}

// readPage is one call of ListObjectsV2.
func (b *bucket) readPage(ctx context.Context, q objects.Query) (objects.Page, error) {
	var answer *s3.ListObjectsV2Output
	var items listedItems
	err := b.send(ctx, func(option func(*s3.Options)) (err error) {
		answer, err = b.client.ListObjectsV2(ctx, listInput(b.name, q), s3.WithAPIOptions(items.takeFromAnswer), option)
		return err
	})
	if err != nil {
		return objects.Page{}, explain(ctx, err)
	}
	return pageOf(q, answer, items)
}

func listInput(bucket string, q objects.Query) *s3.ListObjectsV2Input {
	// XML cannot carry every character that a key can have.
	input := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &q.Prefix, EncodingType: types.EncodingTypeUrl}
	if q.Delimiter != "" {
		input.Delimiter = &q.Delimiter
	}
	if q.Token != "" {
		input.ContinuationToken = &q.Token
	} else if q.After != "" {
		input.StartAfter = aws.String(q.Prefix + q.After)
	}
	return input
}

// pageOf joins what the SDK has read of an answer and the items that were taken from it before.
func pageOf(q objects.Query, answer *s3.ListObjectsV2Output, items listedItems) (page objects.Page, err error) {
	if answer.IsTruncated == nil && answer.Name == nil {
		return page, errors.New("the endpoint's answer is not an S3 listing")
	}
	if aws.ToBool(answer.IsTruncated) {
		page.Token = aws.ToString(answer.NextContinuationToken)
		if page.Token == "" || page.Token == q.Token {
			return page, errors.New("the object store's listing does not lead on to its next page")
		}
	}
	for _, item := range answer.Contents {
		items.objects = append(items.objects, storage.Entry{Name: aws.ToString(item.Key), Identity: objectIdentity(item.Size, item.ETag, item.LastModified)})
	}
	for _, folder := range answer.CommonPrefixes {
		items.folders = append(items.folders, storage.Entry{Name: aws.ToString(folder.Prefix)})
	}
	page.Keys = append(items.objects, items.folders...)
	for i := range page.Keys {
		key, inside := page.Keys[i].Name, false
		if answer.EncodingType == types.EncodingTypeUrl {
			key, err = unescapeKey(key)
		}
		key, inside = strings.CutPrefix(key, q.Prefix)
		if err != nil || !inside {
			return page, fault.New(fault.ErrStorage, "the object store listed the key %q, which is not in this folder", page.Keys[i].Name)
		}
		page.Keys[i].Name = key
	}
	files, folders := page.Keys[:len(items.objects)], page.Keys[len(items.objects):]
	page.Sorted = slices.IsSortedFunc(files, storage.ByName) && slices.IsSortedFunc(folders, storage.ByName)
	if page.Sorted && len(files) > 0 && len(folders) > 0 {
		slices.SortFunc(page.Keys, storage.ByName)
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
