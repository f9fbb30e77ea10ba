package hindex

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/storage"
)

// A declaration is an entry of the registry, and is committed like an index. Unlike an index it decides
// answers, and no build can make it again. So each has a copy, which is written before the commit and
// removed after the drop. The copies are read only if the registry cannot be, and their names alone
// tell which tables are declared.

const (
	declarationKind = "table"
	copyMagic       = "MSQL-TAB"
	copySuffix      = ".table"
)

// Declaration is a CREATE TABLE or a CREATE VIEW that the store keeps.
type Declaration struct {
	Schema, Name string
	// Statement is empty if the declaration is lost. Only MayBeNamed then says anything of it.
	Statement string

	copyName string
}

// MayBeNamed reports whether a table of any schema with the given name may be this one.
func (d Declaration) MayBeNamed(name string) bool {
	if d.Statement == "" {
		return strings.HasPrefix(d.copyName, stem(name)+"-")
	}
	return strings.EqualFold(d.Name, name)
}

func (d Declaration) envelope() envelope {
	var body encoder
	for _, text := range []string{d.Schema, d.Statement, d.copyName} {
		body.text(text)
	}
	return envelope{declarationKind, "", d.Name, string(body.data)}
}

// declaration ignores the fields that a later release adds. The envelope keeps them.
func (e envelope) declaration() (_ Declaration, ok bool) {
	in := &decoder{rest: e.body}
	d := Declaration{Name: e.name, Schema: in.text(), Statement: in.text(), copyName: in.text()}
	return d, e.kind == declarationKind && !in.broken
}

// Declarations returns the declared tables.
func (r *Registry) Declarations() (all []Declaration) {
	for _, other := range r.others {
		if d, ok := other.declaration(); ok {
			all = append(all, d)
		}
	}
	return all
}

func isCopyName(name string) bool {
	table, random, _ := strings.Cut(strings.TrimSuffix(name, copySuffix), "-")
	return strings.HasSuffix(name, copySuffix) && table == stem(table) && isRandomName(random)
}

// UnreadDeclarations is for a store whose registry cannot be read. It returns a lost declaration for each copy.
func (s *Store) UnreadDeclarations(ctx context.Context) (lost []Declaration, err error) {
	files, err := s.list(ctx, s.dir)
	if storage.IsMissing(err) {
		return nil, nil // a file has the folder's name
	}
	for _, file := range files {
		if !file.Dir && isCopyName(file.Name) {
			lost = append(lost, Declaration{copyName: file.Name})
		}
	}
	return lost, err
}

// readCopies takes the listing of the store's folder.
func (s *Store) readCopies(ctx context.Context, files []storage.Entry) (all []Declaration, err error) {
	for _, file := range files {
		if file.Dir || !isCopyName(file.Name) {
			continue
		}
		d, err := s.readCopy(ctx, file.Name)
		switch {
		case errors.Is(err, fs.ErrNotExist): // dropped since the listing
		case err == nil:
			all = append(all, d)
		case IsDamage(err):
			all = append(all, Declaration{copyName: file.Name})
		default:
			return nil, err
		}
	}
	return all, nil
}

func (s *Store) readCopy(ctx context.Context, name string) (Declaration, error) {
	path := storage.Join(s.dir, name)
	data, _, err := s.files.ReadFile(ctx, path)
	if err != nil {
		return Declaration{}, err
	}
	in, err := unseal(path, data, copyMagic)
	if err != nil {
		return Declaration{}, err
	}
	d, ok := decodeEnvelope(in).declaration()
	in.require(ok && d.copyName == name)
	return d, in.finish(path)
}

// Declare commits a declaration. replaces gets those that are there, and picks the ones that go, or refuses. The caller holds the lock.
func (s *Store) Declare(ctx context.Context, d Declaration, replaces func([]Declaration) ([]Declaration, error)) error {
	if err := s.makeRegistry(ctx); err != nil {
		return err
	}
	d.copyName = stem(d.Name) + "-" + randomName() + copySuffix
	path := storage.Join(s.dir, d.copyName)
	out := newEncoder(copyMagic)
	d.envelope().encode(out)
	if err := s.files.WriteFile(ctx, path, out.sealed()); err != nil {
		return err
	}
	var replaced []Declaration
	var refusal error
	err := s.change(ctx, func(r *Registry) error {
		// A write that is retried after it succeeded, or a recovered registry, lists it already.
		if slices.Contains(r.others, d.envelope()) {
			return nil
		}
		replaced, refusal = replaces(r.Declarations())
		r.forget(replaced)
		r.others = append(r.others, d.envelope())
		return refusal
	})
	if refusal != nil {
		_ = s.files.Remove(ctx, path) // or else a later sweep does
	}
	if err == nil {
		s.removeCopies(ctx, replaced)
	}
	return err
}

func (r *Registry) forget(unwanted []Declaration) {
	r.others = slices.DeleteFunc(r.others, func(e envelope) bool {
		d, ok := e.declaration()
		return ok && slices.Contains(unwanted, d)
	})
}

// Forget removes declarations. The caller holds the lock.
func (s *Store) Forget(ctx context.Context, unwanted []Declaration) error {
	err := s.change(ctx, func(r *Registry) error {
		r.forget(unwanted)
		return nil
	})
	if err == nil {
		s.removeCopies(ctx, unwanted)
	}
	return err
}

func (s *Store) removeCopies(ctx context.Context, unwanted []Declaration) {
	for _, d := range unwanted {
		if isCopyName(d.copyName) {
			_ = s.files.Remove(context.WithoutCancel(ctx), storage.Join(s.dir, d.copyName)) // or else a later sweep does
		}
	}
}

// isStrayCopy reports whether a file is a copy, or a temporary file on its way to being one, that will never be listed.
func (s *Store) isStrayCopy(file storage.Entry, listed map[string]bool) bool {
	// Without a lock, its writer may be about to commit.
	const longestCommit = time.Hour
	isSettled := !storage.TraitsOf(s.dir).ConditionalWrites || time.Since(time.Unix(0, file.ModTime)) > longestCommit
	return !file.Dir && isCopyName(finalName(file.Name)) && !listed[file.Name] && isSettled
}
