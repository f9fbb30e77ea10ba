package declared

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
)

// IsView reports whether a declaration is a CREATE VIEW. A view has a name here, but no table.Ref.
func IsView(d hindex.Declaration) bool { return strings.HasPrefix(d.Statement, "CREATE VIEW ") }

// MayBeView reports whether any schema has a view that a name could mean.
func (c *Catalog) MayBeView(name catalog.Name) bool {
	return slices.ContainsFunc(c.Declarations, func(d hindex.Declaration) bool { return IsView(d) && d.MayBeNamed(name.Table) })
}

// View returns the view that a name means, or nil.
func (c *Catalog) View(ctx context.Context, name catalog.Name) (*hindex.Declaration, error) {
	if !c.MayBeView(name) {
		return nil, nil
	}
	found, err := c.Meant(ctx, name)
	if err != nil || len(found) != 1 || !IsView(found[0]) {
		return nil, err
	}
	ref := catalog.NewRef(found[0].Schema, found[0].Name, "")
	isHiding, err := c.Hides(ctx, ref)
	if isHiding {
		return nil, fault.New(fault.ErrInvalid, "%s is both a table of the catalog and a view; DROP VIEW forgets the view", ref.Name)
	}
	return &found[0], err
}
