package glue

import (
	"context"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/internal/table"
)

// source implements hivetable.Source for the table at an address. Behind a resource link, that is not its name.
type source struct {
	*client
	at address
}

func (s source) Partitions(ctx context.Context, t *hivetable.Table, query table.PartitionQuery) ([]hivetable.Partition, error) {
	expression := dialectFor(t).Filter(query)
	records, err := s.getPartitions(ctx, expression)
	// The state is invalid if a partition's value is not of its key's type, as NULL is not an int.
	if expression != "" && hasCode(err, codeInvalidInput, codeInvalidState) {
		records, err = s.getPartitions(ctx, "")
	}
	partitions := make([]hivetable.Partition, len(records))
	for i, record := range records {
		partitions[i] = hivetable.Partition{Values: record.Values, Storage: record.StorageDescriptor.storage()}
	}
	return partitions, err
}

func (s source) getPartitions(ctx context.Context, expression string) ([]partitionRecord, error) {
	input := request{
		CatalogID: s.at.CatalogID, DatabaseName: s.at.DatabaseName, TableName: s.at.Name,
		Expression: expression, ExcludeColumnSchema: true, MaxResults: partitionsPerPage,
	}
	return list(ctx, s.client, "GetPartitions", input, func(p *page) []partitionRecord { return p.Partitions })
}

func (source) ValidWrites(_ context.Context, t *hivetable.Table) (*table.ValidWrites, error) {
	return nil, unsupported("%s.%s is a transactional table, and Glue does not record which of its writes were committed; query its folder as '%s'",
		t.Schema, t.Name, t.Location)
}
