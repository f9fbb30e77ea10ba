package hive

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// registeredPartitions are those of a table's catalog that a request's filter keeps.
type registeredPartitions struct {
	*table.Request
	kept []*table.Partition
	// excluded counts those that the catalog has sent in vain.
	excluded int
	// mayLackOthers says that the catalog was asked for only some.
	mayLackOthers bool
}

func askPartitions(ctx context.Context, request *table.Request) (_ *registeredPartitions, err error) {
	r := &registeredPartitions{Request: request}
	if request.Registered.Partitions == nil {
		r.kept = []*table.Partition{new(table.Partition)}
		return r, nil
	}
	query := table.PartitionQuery{Keys: request.Declared.Keys, Keep: r.keepByValues}
	if request.Condition != nil {
		query.Condition, err = request.Condition(query.Keys)
		if err != nil {
			return nil, err
		}
		r.mayLackOthers = query.Condition != nil
	}
	records, err := request.Registered.Partitions(ctx, query)
	if err != nil {
		return nil, err
	}
	return r, r.take(records)
}

func (r *registeredPartitions) take(records []table.RegisteredPartition) error {
	values := make([][]string, len(records))
	for i, record := range records {
		values[i] = record.Values
	}
	partitions, keep, err := r.test(values)
	if err != nil {
		return err
	}
	for i, record := range records {
		if !keep[i] {
			r.excluded++
			continue
		}
		var refusal error
		if !r.PartitionsOnly {
			refusal = record.Refusal
		}
		if partitions[i] == nil {
			_, refusal = r.partitionOf(record.Values)
		}
		if refusal != nil {
			return fault.New(fault.ErrUnsupported, "the partition %s of %s cannot be read: %w", r.nameOf(record.Values), r.Name, refusal)
		}
		partitions[i].Path = storage.NameIn(r.Path, record.Path)
		partitions[i].IsAssigned = !r.spellsValues(partitions[i].Path, record.Values)
		partitions[i].Dialect = record.Dialect
		r.kept = append(r.kept, partitions[i])
	}
	return nil
}

func (r *registeredPartitions) keepByValues(values [][]string) ([]bool, error) {
	_, keep, err := r.test(values)
	r.mayLackOthers = r.mayLackOthers || slices.Contains(keep, false)
	return keep, err
}

// test gives nil for a partition whose values do not fit the keys, and keeps it.
func (r *registeredPartitions) test(values [][]string) (partitions []*table.Partition, keep []bool, err error) {
	partitions = make([]*table.Partition, len(values))
	var fit []*table.Partition
	for i, texts := range values {
		partitions[i], err = r.partitionOf(texts)
		if err == nil {
			fit = append(fit, partitions[i])
		}
	}
	keep = slices.Repeat([]bool{true}, len(values))
	if r.Filter == nil {
		return partitions, keep, nil
	}
	keepFit, err := r.Filter(r.Declared.Keys, fit, true)
	if err != nil {
		return nil, nil, err
	}
	for i, partition := range partitions {
		if partition != nil {
			keep[i], keepFit = keepFit[0], keepFit[1:]
		}
	}
	return partitions, keep, nil
}

func (r *registeredPartitions) partitionOf(texts []string) (_ *table.Partition, err error) {
	keys := r.Declared.Keys
	if len(texts) != len(keys) {
		return nil, fault.New(fault.ErrCorrupt, "it has %s for %s", fault.Counted(len(texts), "value"), fault.Counted(len(keys), "key"))
	}
	partition := &table.Partition{Values: make([]types.Value, len(keys)), Pairs: make([]table.Pair, len(keys))}
	for i, text := range texts {
		partition.Pairs[i] = table.Pair{Key: i, Text: text, Null: text == table.NullPartition}
		partition.Values[i].Null = true
		if text != table.NullPartition {
			partition.Values[i], err = types.ParseDeclared(text, keys[i].Type)
		}
		if err != nil {
			return nil, err
		}
	}
	return partition, nil
}

// nameOf is for messages.
func (r *registeredPartitions) nameOf(texts []string) string {
	pairs := slices.Clone(texts)
	for i, key := range r.Declared.Keys[:min(len(texts), len(r.Declared.Keys))] {
		pairs[i] = key.Name + "=" + fault.Shorten(texts[i])
	}
	return strings.Join(pairs, "/")
}

// spellsValues reports whether a path in the table is the one from which a walk would take the same values.
func (r *registeredPartitions) spellsValues(path string, texts []string) bool {
	folders := strings.Split(path, "/")
	if len(folders) != len(texts) {
		return false
	}
	for i, folder := range folders {
		name, text, isPair := strings.Cut(folder, "=")
		if !isPair || !strings.EqualFold(unescape(name), r.Declared.Keys[i].Name) || unescape(text) != texts[i] {
			return false
		}
	}
	return true
}

// confirm fails if the catalog no longer has one of the partitions in the same place.
func (r *registeredPartitions) confirm(ctx context.Context, partitions []*table.Partition) error {
	now, err := askPartitions(ctx, r.Request)
	if err != nil {
		return err
	}
	isThere := map[string]bool{}
	for _, partition := range now.kept {
		isThere[partition.Path] = true
	}
	for _, partition := range partitions {
		if !isThere[partition.Path] {
			return fault.InFile(fault.New(fault.ErrChanged, "a partition of %s was moved or dropped while it was listed", r.Name), storage.PathIn(r.Path, partition.Path))
		}
	}
	return nil
}
