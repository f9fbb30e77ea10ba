package glue

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// ref describes a record that was found in a database, under the name of a schema that is that database or a link to it.
func (s *server) ref(ctx context.Context, schema string, database address, record *tableRecord) (table.Ref, error) {
	names := table.Ref{SchemaName: strings.ToLower(schema), TableName: record.Name}
	if strings.EqualFold(record.DatabaseName, schema) {
		names.SchemaName = record.DatabaseName
	}
	at := address{CatalogID: database.CatalogID, DatabaseName: database.DatabaseName, Name: record.Name}
	ref, err := s.describe(ctx, names, at, record)
	if errors.Is(err, fault.ErrUnsupported) {
		names.Registered = &table.Registration{Refusal: err}
		return names, nil
	}
	return ref, err
}

// describe fails with fault.ErrUnsupported if the fault lies with the table, and not with a call.
func (s *server) describe(ctx context.Context, names table.Ref, at address, record *tableRecord) (_ table.Ref, err error) {
	if record.TargetTable != nil {
		at = *record.TargetTable
		at.CatalogID = cmp.Or(at.CatalogID, s.account)
		record, err = s.followLink(ctx, at)
		if err != nil {
			return table.Ref{}, err
		}
	}
	t := &hivetable.Table{
		Schema: names.SchemaName, Name: names.TableName, Type: record.TableType,
		Parameters: record.Parameters, Keys: record.PartitionKeys, Storage: record.StorageDescriptor.storage(),
	}
	if record.IsMultiDialectView {
		t.Type = "VIRTUAL_VIEW"
	}
	ref := t.Ref(fetcher{s.client, at})
	if strings.HasSuffix(t.Type, "_VIEW") {
		return ref, nil
	}
	if err := record.check(); err != nil || ref.Registered.Refusal != nil || !record.IsRegisteredWithLakeFormation {
		return ref, err
	}
	return ref, s.checkFilters(ctx, at, record)
}

func (s *server) followLink(ctx context.Context, target address) (*tableRecord, error) {
	if err := s.checkRegion("it", target); err != nil {
		return nil, err
	}
	record, err := s.getTable(ctx, target)
	switch {
	case hasCode(err, codeNotFound, codeAccessDenied):
		return nil, unsupported("it is a resource link to %s, which cannot be read: %v", target, err)
	case err == nil && record.TargetTable != nil:
		return nil, unsupported("it is a resource link to %s, which is a link too", target)
	default:
		return record, err
	}
}

// check refuses what only Glue's records can say.
func (r *tableRecord) check() error {
	descriptor := r.StorageDescriptor
	switch {
	case r.TableType == "GOVERNED":
		return unsupported("it is a governed table of Lake Formation, which is not supported")
	case r.RLSProperties.DefaultRLSPolicy != "":
		return unsupported("it has the row-level security policy %s, which is not supported", r.RLSProperties.DefaultRLSPolicy)
	case r.hasOwnMetadata():
		return nil
	case descriptor == nil:
		return unsupported("its record has no StorageDescriptor, so its files are not known")
	case descriptor.SchemaReference != nil && len(descriptor.Columns) == 0:
		return unsupported("its columns are in the Glue Schema Registry, which is not supported")
	case slices.ContainsFunc(descriptor.AdditionalLocations, func(other string) bool { return other != descriptor.Location }):
		return unsupported("its record has AdditionalLocations, which are not supported")
	default:
		return nil
	}
}

func (r *tableRecord) hasOwnMetadata() bool {
	kind := strings.ToLower(r.Parameters["table_type"])
	return kind == "iceberg" || kind == "delta"
}

// checkFilters refuses a table of which Lake Formation shows the caller only a part. We read the files with
// the caller's own credentials, and apply no filter. So if Lake Formation tells us nothing, the store decides.
func (s *server) checkFilters(ctx context.Context, at address, record *tableRecord) error {
	input := request{
		CatalogID: cmp.Or(record.CatalogID, at.CatalogID), DatabaseName: cmp.Or(record.DatabaseName, at.DatabaseName), Name: record.Name,
		// Glue refuses a caller whose filters need more than this.
		SupportedPermissionTypes: []string{"COLUMN_PERMISSION"},
	}
	var answer struct{ Table tableRecord }
	err := s.call(ctx, "GetUnfilteredTableMetadata", input, &answer)
	switch {
	case hasCode(err, codePermissionMismatch):
		return unsupported("Lake Formation has row or cell filters on it for these AWS credentials, which are not supported")
	case hasCode(err, codeAccessDenied, codeInvalidInput, codeNotFound):
		return nil
	case len(answer.Table.StorageDescriptor.storage().Columns) > len(record.StorageDescriptor.storage().Columns):
		return unsupported("Lake Formation hides some of its columns from these AWS credentials, which is not supported")
	default:
		return err
	}
}
