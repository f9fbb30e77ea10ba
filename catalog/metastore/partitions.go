package metastore

import (
	"context"
	"net/url"
	"strings"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/catalog/metastore/wire"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

const (
	// partitionsInBatch is the default of Hive's own client.
	partitionsInBatch = 300
	// mostListings bounds the attempts to list a table whose partitions keep changing.
	mostListings = 3
)

// Partitions takes one call if a condition fixes every key, and two if a filter leaves few partitions.
// Otherwise it lists the names, and takes a call for each batch of those that are wanted.
func (c *client) Partitions(ctx context.Context, t *hivetable.Table, query table.PartitionQuery) ([]hivetable.Partition, error) {
	records, err := c.partitionRecords(ctx, t, query)
	if err != nil {
		return nil, err
	}
	partitions := make([]hivetable.Partition, len(records))
	for i, record := range records {
		partitions[i] = partitionOf(record)
		if len(partitions[i].Values) != len(t.Keys) {
			return nil, errOtherKeys(t, strings.Join(partitions[i].Values, "/"))
		}
	}
	return partitions, nil
}

func (c *client) partitionRecords(ctx context.Context, t *hivetable.Table, query table.PartitionQuery) ([]wire.Struct, error) {
	// The server finds one partition by an index, where a filter takes it through all of the table's.
	if values := onlyPartition(t, query); values != nil {
		record, refused, err := ask[wire.Struct](ctx, c, getPartition(t, values))
		// A refusal does not say whether it is the partition or the table that is missing. The other calls do.
		if refused == nil {
			return []wire.Struct{record}, err
		}
	}
	remembered, _ := c.filtering.Load(fullName(t))
	allowed, _ := remembered.(filtering)
	language := dialect(t, allowed)
	filter := language.Filter(query)
	if filter == "" {
		return c.byListing(ctx, t, query)
	}
	records, isAnswered, refused, err := c.byFilter(ctx, t, filter, fixesEveryKey(language, query, filter))
	if isAnswered || err != nil && (refused == nil || refused.isNotFound) {
		return records, err
	}
	records, err = c.byListing(ctx, t, query)
	if err != nil || refused == nil || isOverLimit(refused) {
		return records, err
	}
	// So it was the filter that the server refused, and not the table. One value that is no number can cause that.
	left := byText
	if dialect(t, byText).Filter(query) == filter {
		left = byNothing
	}
	c.filtering.Store(fullName(t), left)
	return records, nil
}

// byFilter does not answer if the filter leaves more than a batch, since that call has no next page.
//
// It counts first, and does not use the call's cap. The server caps the IDs that it finds, and then fetches those that
// still exist. So while partitions are dropped, an answer that was cut looks like a whole one.
func (c *client) byFilter(ctx context.Context, t *hivetable.Table, filter string, leavesFew bool) (_ []wire.Struct, isAnswered bool, _ *refusal, _ error) {
	if !leavesFew {
		count, refused, err := ask[int32](ctx, c, countPartitionsByFilter(t, filter))
		if err != nil || count > partitionsInBatch {
			return nil, false, refused, err
		}
	}
	records, refused, err := ask[[]wire.Struct](ctx, c, getPartitionsByFilter(t, filter))
	return records, err == nil, refused, err
}

// isOverLimit is true of the refusal that cites the server's limit on the partitions in a call.
func isOverLimit(refused *refusal) bool {
	return refused != nil && strings.Contains(refused.message, "limit.partition.request")
}

// byListing starts again if a partition is gone by the time that it is fetched, since it may have been renamed.
func (c *client) byListing(ctx context.Context, t *hivetable.Table, query table.PartitionQuery) ([]wire.Struct, error) {
	for attempt := 1; ; attempt++ {
		names, err := c.wantedNames(ctx, t, query)
		if err != nil {
			return nil, err
		}
		records, err := inBatches(ctx, names, partitionsInBatch, func(names []string) ([]wire.Struct, error) { return c.byNames(ctx, t, names) })
		if err != nil || len(records) >= len(names) {
			return records, err
		}
		if attempt == mostListings {
			return nil, fault.New(fault.ErrChanged, "the catalog %s listed %s of %s, but then had only %d of them",
				c.settings.Name, fault.Counted(len(names), "partition"), fullName(t), len(records))
		}
	}
}

func (c *client) wantedNames(ctx context.Context, t *hivetable.Table, query table.PartitionQuery) (wanted []string, _ error) {
	names, refused, err := ask[[]string](ctx, c, getPartitionNames(t))
	// Of a table that is gone, some versions list no partitions and others refuse.
	if refused != nil || err == nil && len(names) == 0 {
		if _, err := c.record(ctx, t.Schema, t.Name); err != nil {
			return nil, err
		}
	}
	if err != nil || query.Keep == nil {
		return names, err
	}
	values := make([][]string, len(names))
	for i, name := range names {
		values[i] = valuesOf(name)
		if len(values[i]) != len(t.Keys) {
			return nil, errOtherKeys(t, name)
		}
	}
	isKept, err := query.Keep(values)
	if err != nil {
		return nil, err
	}
	for i, name := range names {
		if isKept[i] {
			wanted = append(wanted, name)
		}
	}
	return wanted, nil
}

// valuesOf takes a name such as day=2024-01-05/time=10%3A00. Hive escapes every %, and nothing beyond ASCII.
func valuesOf(name string) []string {
	values := strings.Split(name, "/")
	for i, pair := range values {
		_, values[i], _ = strings.Cut(pair, "=")
		if plain, err := url.PathUnescape(values[i]); err == nil {
			values[i] = plain
		}
	}
	return values
}

// byNames halves a batch that is over the server's limit.
func (c *client) byNames(ctx context.Context, t *hivetable.Table, names []string) ([]wire.Struct, error) {
	records, refused, err := ask[[]wire.Struct](ctx, c, getPartitionsByNames(t, names))
	if !isOverLimit(refused) || len(names) == 1 {
		return records, err
	}
	half := len(names) / 2
	first, err := c.byNames(ctx, t, names[:half])
	if err != nil {
		return nil, err
	}
	second, err := c.byNames(ctx, t, names[half:])
	return append(first, second...), err
}

func errOtherKeys(t *hivetable.Table, partition string) error {
	return fault.New(fault.ErrChanged, "the table %s has %s, which its partition %q does not match",
		fullName(t), fault.Counted(len(t.Keys), "partition key"), fault.Shorten(partition))
}
