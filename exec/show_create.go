package exec

import (
	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/parse"
)

func (d *describer) createStatementOf(name *parse.Table) (string, error) {
	view, err := d.viewNamed(name)
	if err != nil {
		return "", err
	}
	if view != nil {
		return view.Statement, nil
	}
	virtual, err := d.virtual(name)
	if err != nil {
		return "", err
	}
	if virtual != nil {
		return "", fault.At(name.Span, fault.ErrUnsupported, "%s is no table of data files, so it cannot be declared", virtual.Name)
	}
	t, err := d.provider.Describe(name)
	if err != nil {
		return "", err
	}
	if t.MetadataFile != "" {
		return "", fault.At(name.Span, fault.ErrUnsupported, "%s has its columns from its %s metadata, so it cannot be declared; DESCRIBE shows them", t.Name, t.Kind)
	}
	if t.Registered != nil {
		return "", fault.At(name.Span, fault.ErrUnsupported, "%s has its columns and partitions from its catalog, so it cannot be declared; DESCRIBE shows the columns", t.Name)
	}
	if t.Glob != nil {
		return "", fault.At(name.Span, fault.ErrUnsupported, "a glob cannot be declared as a table; name the folder '%s', or see the columns with DESCRIBE", t.Path)
	}
	if t.Declared != nil {
		return t.Declared.Statement, nil
	}
	schema := t.Schema()
	s, err := declared.Infer(t, schema, d.lake.LocationOf(t))
	if err != nil {
		return "", fault.Place(err, name.Span)
	}
	for i := range schema.Columns {
		if clash := schema.Clashes[i]; clash != nil {
			d.provider.Warnf("varchar is only a guess: %v", clash)
		}
	}
	return s.String(), nil
}
