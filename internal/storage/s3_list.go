package storage

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/minisql/minisql/internal/fault"
)

// List prefers a flat listing, which brings the folders below along. Unless all of those are
// wanted, it gives that up once they prove to need more pages, so that the caller can prune them.
func (s *s3Store) List(ctx context.Context, dir string, options ListOptions) ([]Entry, error) {
	o, err := s.object(dir)
	if err != nil {
		return nil, err
	}
	var keys []Entry
	flat := false
	if !options.FoldersOnly {
		keys, flat, err = o.listKeys(ctx, nil, func(page []Entry) bool {
			return options.Deep || !slices.ContainsFunc(page, func(key Entry) bool { return strings.Contains(key.Name, "/") })
		})
	}
	if !flat && err == nil {
		keys, _, err = o.listKeys(ctx, aws.String("/"), func([]Entry) bool { return true })
	}
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 && o.key != "" {
		return nil, fault.InFile(fs.ErrNotExist, dir)
	}
	slices.SortFunc(keys, byName)
	keys = slices.CompactFunc(keys, func(a, b Entry) bool { return a.Name == b.Name })
	return nest(keys, options.Skip, flat), nil
}

func byName(a, b Entry) int { return strings.Compare(a.Name, b.Name) }

// listKeys returns the keys below o, relative to it, and whether goOn let it reach the last page.
func (o object) listKeys(ctx context.Context, delimiter *string, goOn func(page []Entry) bool) (keys []Entry, complete bool, err error) {
	prefix := ""
	if o.key != "" {
		prefix = strings.TrimSuffix(o.key, "/") + "/"
	}
	// XML cannot carry every character that a key can have.
	input := &s3.ListObjectsV2Input{Bucket: &o.bucket, Prefix: &prefix, Delimiter: delimiter, EncodingType: types.EncodingTypeUrl}
	for {
		page, err := o.client.ListObjectsV2(ctx, input)
		if err != nil {
			return nil, false, s3Error(ctx, err, o.path)
		}
		more, err := keysOf(page, prefix)
		if err != nil {
			return nil, false, fault.InFile(err, o.path)
		}
		if keys = append(keys, more...); !aws.ToBool(page.IsTruncated) {
			return keys, true, nil
		}
		if next := aws.ToString(page.NextContinuationToken); next == "" || next == aws.ToString(input.ContinuationToken) {
			return nil, false, fault.InFile(errors.New("the object store's listing does not lead on to its next page"), o.path)
		}
		if input.ContinuationToken = page.NextContinuationToken; !goOn(more) {
			return nil, false, nil
		}
	}
}

// keysOf returns a page's objects, and its folders as keys that end in a slash.
func keysOf(page *s3.ListObjectsV2Output, prefix string) (keys []Entry, err error) {
	if page.IsTruncated == nil && page.Name == nil {
		return nil, errors.New("the endpoint's answer is not an S3 listing")
	}
	for _, item := range page.Contents {
		keys = append(keys, Entry{Name: aws.ToString(item.Key), Identity: objectIdentity(item.Size, item.ETag, item.LastModified)})
	}
	for _, folder := range page.CommonPrefixes {
		keys = append(keys, Entry{Name: aws.ToString(folder.Prefix)})
	}
	for i := range keys {
		key, inside := keys[i].Name, false
		if page.EncodingType == types.EncodingTypeUrl {
			key, err = url.QueryUnescape(key)
		}
		if key, inside = strings.CutPrefix(key, prefix); err != nil || !inside {
			return nil, fault.New(fault.ErrStorage, "the object store listed the key %q, which is not in this folder", keys[i].Name)
		}
		keys[i].Name = key
	}
	return keys, nil
}

// nest turns sorted keys into the entries of a folder. With flat, they are all the keys below it.
func nest(keys []Entry, skip func(string) bool, flat bool) []Entry {
	entries := []Entry{}
	for len(keys) > 0 {
		entry, n := keys[0], 1
		name, _, isFolder := strings.Cut(entry.Name, "/")
		if isFolder {
			prefix := name + "/"
			for n = 0; n < len(keys) && strings.HasPrefix(keys[n].Name, prefix); n++ {
				keys[n].Name = keys[n].Name[len(prefix):]
			}
			if entry = (Entry{Name: name, Dir: true}); flat {
				entry.Children = nest(keys[:n], skip, flat)
			}
		}
		// Consoles mark a folder with an object of its own name and a slash, and Hadoop with this suffix.
		isMarker := name == "" || !isFolder && strings.HasSuffix(name, "_$folder$")
		if keys = keys[n:]; !isMarker && (skip == nil || !skip(name)) {
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, byName) // as keys, "a/" came after "a-b"
	return entries
}
