package main

import (
	"context"
	"errors"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/engine/driver"
	"github.com/minisql/minisql/internal/base/fault"
)

// request is about an engine or a statement. Python picks their handles, so that an interrupt cannot lose one.
type request struct {
	Action string // open, start, next or close
	Handle int

	Warehouse, Options string

	Engine     int
	Statement  string
	Parameters []parameter
}

// reply is empty if a statement has nothing new yet. It has Stats once that has ended well.
type reply struct {
	HasBatch bool                `json:",omitempty"`
	Columns  []engine.ColumnType `json:",omitempty"`
	Warnings []string            `json:",omitempty"`
	Stats    map[string]any      `json:",omitempty"`
	Failure  *failure            `json:",omitempty"`

	batch arrow.RecordBatch
}

type failure struct {
	Kind, Message, Path string
	Line, Column        int
}

// connection is an engine. Its statements end with its context.
type connection struct {
	db     *engine.DB
	ctx    context.Context
	cancel context.CancelFunc
}

var (
	connections, statements sync.Map // by handle

	errClosed = errors.New("the connection is closed")
)

func (r request) serve() (reply, error) {
	switch r.Action {
	case "open":
		return reply{}, r.open()
	case "close":
		r.close()
		return reply{}, nil
	case "start":
		if err := r.start(); err != nil {
			return reply{}, err
		}
	}
	running, found := statements.Load(r.Handle)
	if !found {
		return reply{}, errClosed
	}
	answer, err := running.(*statement).next()
	if answer.Stats != nil {
		statements.Delete(r.Handle)
	}
	return answer, err
}

func (r request) open() error {
	config, err := driver.ParseSource("?" + r.Options)
	if err != nil {
		return err
	}
	config.Warehouse = r.Warehouse
	db, err := engine.Open(config)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	connections.Store(r.Handle, &connection{db, ctx, cancel})
	return nil
}

func (r request) start() error {
	open, found := connections.Load(r.Engine)
	if !found {
		return errClosed
	}
	args, err := argumentsOf(r.Parameters)
	if err != nil {
		return err
	}
	statements.Store(r.Handle, startStatement(open.(*connection), r.Statement, args))
	return nil
}

func (r request) close() {
	if running, found := statements.LoadAndDelete(r.Handle); found {
		running.(*statement).stop()
	}
	if open, found := connections.LoadAndDelete(r.Handle); found {
		open.(*connection).cancel()
		_ = open.(*connection).db.Close() // it cannot fail
	}
}

// failureKinds choose among Python's exceptions. Any other error is operational.
var failureKinds = map[error]string{
	engine.ErrSyntax: "statement", engine.ErrNotFound: "statement", engine.ErrExists: "statement", engine.ErrInvalid: "statement",
	engine.ErrValue: "value", engine.ErrUnsupported: "unsupported", engine.ErrInternal: "internal", errClosed: "closed",
}

func failureOf(err error) *failure {
	if errors.Is(err, context.Canceled) {
		err = errClosed
	}
	f := &failure{Message: err.Error()}
	for kind, name := range failureKinds {
		if errors.Is(err, kind) {
			f.Kind = max(f.Kind, name) // an error may be of two kinds, and the choice must not vary
		}
	}
	if placed, isPlaced := errors.AsType[*fault.Error](err); isPlaced {
		f.Line, f.Column, f.Path = placed.Line, placed.Column, placed.Path
	}
	return f
}
