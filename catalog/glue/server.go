package glue

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/table"
)

// server implements catalog.Server.
type server struct {
	*client
	// account is empty for the caller's own.
	account string
}

func (s *server) Schemas(ctx context.Context) (names []string, err error) {
	input := request{CatalogID: s.account, MaxResults: namesPerPage}
	databases, err := list(ctx, s.client, "GetDatabases", input, func(p *page) []databaseRecord { return p.DatabaseList })
	if errors.Is(err, fault.ErrNotFound) {
		// What is missing is the catalog, which must not pass for a missing table.
		return nil, fault.New(fault.ErrStorage, "%v", err)
	}
	for _, database := range databases {
		names = append(names, database.Name)
	}
	return names, err
}

func (s *server) Tables(ctx context.Context, schema string) (names []string, err error) {
	_, records, err := s.tablesIn(ctx, schema, []string{"NAME"})
	for _, record := range records {
		names = append(names, record.Name)
	}
	return names, err
}

func (s *server) Refs(ctx context.Context, schema string) ([]table.Ref, error) {
	database, records, err := s.tablesIn(ctx, schema, nil)
	if err != nil {
		return nil, err
	}
	refs := make([]table.Ref, len(records))
	err = work.Each(ctx, len(records), catalog.ParallelCalls, func(i int) (err error) {
		refs[i], err = s.ref(ctx, schema, database, &records[i])
		return err
	})
	return refs, err
}

func (s *server) Table(ctx context.Context, schema, name string) (table.Ref, error) {
	if err := cmp.Or(checkName(schema), checkName(name)); err != nil {
		return table.Ref{}, err
	}
	var record *tableRecord
	database, err := s.inDatabase(ctx, schema, func(database address) (_ bool, err error) {
		record, err = s.getTable(ctx, address{CatalogID: database.CatalogID, DatabaseName: database.DatabaseName, Name: name})
		return err == nil, err
	})
	if err != nil {
		return table.Ref{}, err
	}
	return s.ref(ctx, schema, database, record)
}

func (s *server) tablesIn(ctx context.Context, schema string, attributes []string) (_ address, records []tableRecord, _ error) {
	if err := checkName(schema); err != nil {
		return address{}, nil, err
	}
	database, err := s.inDatabase(ctx, schema, func(database address) (_ bool, err error) {
		input := request{CatalogID: database.CatalogID, DatabaseName: database.DatabaseName, AttributesToGet: attributes, MaxResults: namesPerPage}
		records, err = list(ctx, s.client, "GetTables", input, func(p *page) []tableRecord { return p.TableList })
		return len(records) > 0, err
	})
	return database, records, err
}

// inDatabase searches a schema and, if it is a resource link in which nothing is found, its target.
// Glue follows most links by itself, so we ask only then. It returns where the last search was.
func (s *server) inDatabase(ctx context.Context, schema string, search func(database address) (isFound bool, err error)) (address, error) {
	database := address{CatalogID: s.account, DatabaseName: schema}
	isFound, err := search(database)
	if isFound || err != nil && !hasCode(err, codeNotFound) {
		return database, err
	}
	var answer struct{ Database databaseRecord }
	linkErr := s.call(ctx, "GetDatabase", request{CatalogID: s.account, Name: schema}, &answer)
	if linkErr != nil && !hasCode(linkErr, codeNotFound, codeAccessDenied) {
		return database, linkErr
	}
	if answer.Database.TargetDatabase == nil {
		return database, err
	}
	database = *answer.Database.TargetDatabase
	database.CatalogID = cmp.Or(database.CatalogID, s.account)
	if err := s.checkRegion("the schema "+schema, database); err != nil {
		return database, err
	}
	_, err = search(database)
	return database, err
}

// checkRegion refuses the target of a resource link if another endpoint serves it.
func (s *server) checkRegion(link string, target address) error {
	current, err := s.session()
	if err != nil || target.Region == "" || target.Region == current.region {
		return err
	}
	return unsupported("%s is a resource link into another region, which is not followed; query %s in the catalog glue://%s?region=%s",
		link, target, target.CatalogID, target.Region)
}

func (a address) String() string { return strings.TrimSuffix(a.DatabaseName+"."+a.Name, ".") }

func (s *server) getTable(ctx context.Context, at address) (*tableRecord, error) {
	var answer struct{ Table tableRecord }
	err := s.call(ctx, "GetTable", request{CatalogID: at.CatalogID, DatabaseName: at.DatabaseName, Name: at.Name}, &answer)
	if err == nil && answer.Table.Name == "" {
		err = s.errorf("the answer to GetTable has no table, and is not one of Glue")
	}
	return &answer.Table, err
}

// checkName knows the names that nothing in Glue has, and that it would refuse as invalid input.
func checkName(name string) error {
	const mostCharacters = 255
	if name == "" || utf8.RuneCountInString(name) > mostCharacters || !isPrintable(name) {
		return fault.New(fault.ErrNotFound, "nothing in Glue can have the name %q", fault.Shorten(name))
	}
	return nil
}

func isPrintable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.ErrUnsupported, format, args...)
}
