package hdfs

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// HDFS has no conditional write, but it renames atomically, and onto a folder only if that is empty. So a writer
//
//  1. writes its file, under a name of its own, in a new folder;
//  2. renames that folder to the gate, which has room for one writer;
//  3. checks the version, which nobody else can now change;
//  4. renames its file out of the gate into place, which also opens the gate.
//
// A writer that stays in the gate has its file deleted by the next. Its step 4 then fails, however late it
// comes. So no clock decides who wins, and a killed writer leaves no lock that would have to be broken by hand.

const longestStay = 10 * time.Second

// swap is one attempt.
type swap struct {
	ctx          context.Context
	client       *hdfs.Client
	target, gate string
	patience     time.Duration
}

func (s *store) Swap(ctx context.Context, url string, data []byte, version string) error {
	return s.call(ctx, url, func(client *hdfs.Client, path string) error {
		return newSwap(ctx, client, path).run(data, version)
	})
}

func newSwap(ctx context.Context, client *hdfs.Client, target string) swap {
	return swap{ctx, client, target, storage.Join(storage.Parent(target), "."+storage.LastName(target)+".gate"), longestStay}
}

func (s swap) run(data []byte, version string) error {
	// Most writers that will lose can tell before they write.
	if err := s.checkVersion(version); err != nil {
		return err
	}
	own, err := s.enter(data)
	if err != nil {
		return err
	}
	err = s.checkVersion(version)
	if err == nil {
		err = s.commit(own)
	}
	if err != nil {
		_ = s.client.Remove(own) // or else the next writer does
	}
	_ = s.client.Remove(s.gate) // it stays if another has entered
	return err
}

func (s swap) checkVersion(want string) error {
	var version string
	info, err := s.client.Stat(s.target)
	if err == nil {
		version = entryOf(info).ETag
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if version != want {
		return storage.ErrConflict
	}
	return nil
}

// enter returns the path of the writer's file in the gate.
func (s swap) enter(data []byte) (own string, _ error) {
	name := rand.Text()
	folder := s.gate + "-" + name
	err := create(s.ctx, s.client, storage.Join(folder, name), data)
	if err == nil {
		err = s.awaitGate(folder)
	}
	if err != nil {
		_ = s.client.RemoveAll(folder) // one that stays does no harm
	}
	return storage.Join(s.gate, name), err
}

func (s swap) awaitGate(folder string) error {
	const pause, mostUnexplained = 10 * time.Millisecond, 100
	var occupant string
	var since time.Time
	for unexplained := 0; ; {
		refusal := s.client.Rename(folder, s.gate)
		if _, isRemote := errors.AsType[remoteError](refusal); !isRemote {
			return refusal
		}
		inside, err := s.client.ReadDir(s.gate)
		switch {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case len(inside) == 0 && unexplained == mostUnexplained:
			return refusal
		case len(inside) == 0: // its occupant has just left, unless the refusal has another cause
			unexplained++
		case inside[0].Name() != occupant:
			occupant, since = inside[0].Name(), time.Now()
		case time.Since(since) > s.patience:
			if err := removeIfThere(s.client, storage.Join(s.gate, occupant)); err != nil {
				return err
			}
		}
		if err := work.Sleep(s.ctx, pause); err != nil {
			return err
		}
	}
}

func (s swap) commit(own string) error {
	err := s.client.Rename(own, s.target)
	if errors.Is(err, fs.ErrNotExist) {
		return storage.ErrConflict
	}
	return err
}
