package rest

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// storageCredential is the specification's StorageCredential.
type storageCredential struct {
	Prefix string
	Config properties
}

const (
	s3KeyID  = "s3.access-key-id"
	s3Expiry = "s3.session-token-expires-at-ms"
)

// s3Key has the properties that are valid only together.
var s3Key = []string{s3KeyID, "s3.secret-access-key", "s3.session-token", s3Expiry}

// prefixedAccess is how to read the paths with a prefix.
type prefixedAccess struct {
	prefix string
	access *storage.Access
}

// grant is the storage.Grant of one table.
type grant struct {
	client *client
	table  identifier
	uuid   string
	// accesses have the longest prefix first, and the empty one last.
	accesses renewable[[]prefixedAccess]
}

// grantOf returns nil if the server says nothing of how to read the table's files.
func (c *client) grantOf(id identifier, loaded *loadResult) storage.Grant {
	signsRemotely := strings.EqualFold(loaded.setting(id.server, "s3.remote-signing-enabled"), "true")
	if len(loaded.credentials) == 0 && loaded.setting(id.server, s3KeyID) == "" && !signsRemotely {
		return nil
	}
	g := &grant{client: c, table: id, uuid: loaded.uuid}
	g.accesses.current = loaded.accesses(id.server)
	return g
}

func (r *loadResult) accesses(server *config) *lease[[]prefixedAccess] {
	ofTable := overlay(server.properties, r.config)
	var all []prefixedAccess
	for _, credential := range r.credentials {
		all = append(all, prefixedAccess{plainPrefix(credential.Prefix), &storage.Access{Properties: overlay(ofTable, credential.Config)}})
	}
	all = append(all, prefixedAccess{"", &storage.Access{Properties: ofTable}})
	slices.SortStableFunc(all, func(a, b prefixedAccess) int { return len(b.prefix) - len(a.prefix) })

	var earliest time.Time
	for _, each := range all {
		milliseconds, err := strconv.ParseInt(each.access.Properties[s3Expiry], 10, 64)
		if expiry := time.UnixMilli(milliseconds); err == nil && (earliest.IsZero() || expiry.Before(earliest)) {
			earliest = expiry
		}
	}
	return newLease(all, earliest)
}

func overlay(below, above map[string]string) map[string]string {
	merged := maps.Clone(below)
	if above[s3KeyID] != "" {
		for _, name := range s3Key {
			delete(merged, name)
		}
	}
	maps.Copy(merged, above)
	return merged
}

// plainPrefix spells a prefix as resolved paths are. It may also be a bare scheme, such as s3.
func plainPrefix(prefix string) string {
	scheme, rest, isURL := strings.Cut(prefix, "://")
	root, err := storage.ResolveRecorded(scheme + "://bucket")
	if err != nil || !isURL {
		return prefix
	}
	return strings.TrimSuffix(root, "bucket") + rest
}

// Access implements storage.Grant.
func (g *grant) Access(ctx context.Context, path string, rejected *storage.Access) (*storage.Access, error) {
	current, err := g.accesses.get(ctx, nil, g.renew)
	if err == nil && accessTo(path, current.value) == rejected {
		current, err = g.accesses.get(ctx, current, g.renew)
	}
	if err != nil {
		return nil, err
	}
	return accessTo(path, current.value), nil
}

func accessTo(path string, all []prefixedAccess) *storage.Access {
	at := slices.IndexFunc(all, func(each prefixedAccess) bool { return strings.HasPrefix(path, each.prefix) })
	return all[at].access
}

// renew loads the table again. Not every server has the endpoint for credentials alone, and its answer would not show whose they are.
func (g *grant) renew(ctx context.Context) (*lease[[]prefixedAccess], error) {
	loaded, err := g.client.load(ctx, g.table)
	if isUnknownName(err) || err == nil && loaded.uuid != g.uuid {
		return nil, fault.New(fault.ErrChanged, "the table %s was dropped or renamed while it was read, so its storage credentials cannot be renewed", g.table)
	}
	if err != nil {
		return nil, withoutStatus(err)
	}
	return loaded.accesses(g.table.server), nil
}
