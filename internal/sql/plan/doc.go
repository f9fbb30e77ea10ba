// Package plan turns a query into a tree of nodes, in four steps.
//
//  1. Resolving (resolve*.go) goes by names. It lists each table with the predicates that reach it, and settles
//     the table's columns and each key list's header. That comes first because the partitions that are left decide the types.
//  2. Binding (bind_*.go) then gives every expression its type and every clause its node, once. A subquery
//     becomes a join, or is run on the spot, so that its values prune like literals.
//  3. Named rules (rules.go) rewrite the tree.
//  4. FollowKeys says which side of each join runs first, and which scans its keys prune. Only this step knows
//     of indexes, and it changes neither the rows nor their order.
//
// Each column has a number that is unique in its statement, and expressions name it by that. So a rule can
// move an expression without renumbering it. Only the exported fields of a Scan use positions.
package plan
