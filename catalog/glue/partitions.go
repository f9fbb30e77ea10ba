package glue

import (
	"context"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/internal/table"
)

// fetcher implements hivetable.Fetcher for the table at an address. Behind a resource link, that is not its name.
type fetcher struct {
	*client
	at address
}

func (f fetcher) Partitions(ctx context.Context, t *hivetable.Table, query table.PartitionQuery) ([]hivetable.Partition, error) {
	expression := dialectFor(t).Filter(query)
	records, err := f.getPartitions(ctx, expression)
	// The state is invalid if a partition's value is not of its key's type, as NULL is not an int.
	if expression != "" && hasCode(err, codeInvalidInput, codeInvalidState) {
		records, err = f.getPartitions(ctx, "")
	}
	partitions := make([]hivetable.Partition, len(records))
	for i, record := range records {
		partitions[i] = hivetable.Partition{Values: record.Values, Storage: record.StorageDescriptor.storage()}
	}
	return partitions, err
}

func (f fetcher) getPartitions(ctx context.Context, expression string) ([]partitionRecord, error) {
	input := request{
		CatalogID: f.at.CatalogID, DatabaseName: f.at.DatabaseName, TableName: f.at.Name,
		Expression: expression, ExcludeColumnSchema: true, MaxResults: partitionsPerPage,
	}
	return list(ctx, f.client, "GetPartitions", input, func(p *page) []partitionRecord { return p.Partitions })
}

func (fetcher) ValidWrites(_ context.Context, t *hivetable.Table) (*table.ValidWrites, error) {
	return nil, unsupported("%s.%s is a transactional table, and Glue does not record which of its writes were committed; query its folder as '%s'",
		t.Schema, t.Name, t.Location)
}
