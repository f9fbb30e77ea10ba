package storage

import "context"

// Grant is the access that a catalog gives to the files of one table. It is safe for concurrent use.
type Grant interface {
	// Access says how to read a path now. If the store has rejected an earlier answer, that is renewed.
	Access(ctx context.Context, path string, rejected *Access) (*Access, error)
}

// Access is how to read some paths. It has secrets, and is never changed.
type Access struct {
	// Properties are named as Iceberg names them, such as s3.access-key-id. Each store picks its own.
	// One that finds no credentials there reads with the user's settings alone.
	Properties map[string]string
}

// granted passes a Grant down in the context of each call, so any store may lie between it and the driver's.
type granted struct {
	Store
	grant Grant
}

// WithGrant returns a store whose Stat, Open and ReadFile use a grant wherever the store TakesGrants.
// Listings and writes never do.
func WithGrant(store Store, grant Grant) Store { return granted{store, grant} }

type grantKey struct{}

// GrantIn returns the Grant that a store was called with, or nil.
func GrantIn(ctx context.Context) Grant {
	grant, _ := ctx.Value(grantKey{}).(Grant)
	return grant
}

func (g granted) contextFor(ctx context.Context, path string) context.Context {
	if !TraitsOf(path).TakesGrants {
		return ctx
	}
	return context.WithValue(ctx, grantKey{}, g.grant)
}

func (g granted) Stat(ctx context.Context, path string) (Entry, error) {
	return g.Store.Stat(g.contextFor(ctx, path), path)
}

func (g granted) Open(ctx context.Context, path string, want Identity) (File, error) {
	return g.Store.Open(g.contextFor(ctx, path), path, want)
}

func (g granted) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	return g.Store.ReadFile(g.contextFor(ctx, path), path)
}
