package hdfs

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/colinmarc/hdfs/v2"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

// remoteError is an exception of a name node.
type remoteError interface {
	error
	hdfs.Error
}

// The client keeps only the text of some causes.
func mentions(err error, words ...string) bool {
	return err != nil && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(err.Error(), word) })
}

func isTimeout(err error) bool { return objects.IsTimeout(err) || mentions(err, "i/o timeout") }

func isTransient(err error) bool {
	if remote, isRemote := errors.AsType[remoteError](err); isRemote {
		return strings.HasSuffix(remote.Exception(), "RetriableException") || strings.HasSuffix(remote.Exception(), "NotReplicatedYetException")
	}
	_, isOurs := errors.AsType[*fault.Error](err)
	lasting := []error{fs.ErrNotExist, fs.ErrPermission, fs.ErrExist, fs.ErrInvalid, syscall.ENOTDIR, syscall.EISDIR, storage.ErrConflict}
	isLasting := slices.ContainsFunc(lasting, func(kind error) bool { return errors.Is(err, kind) })
	return err != nil && !isOurs && !isLasting && !mentions(err, "no such host", "SASL handshake")
}

func explain(err error) error {
	if withPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = withPath.Err
	}
	remote, isRemote := errors.AsType[remoteError](err)
	switch {
	case isRemote && strings.HasSuffix(remote.Exception(), "ParentNotDirectoryException"):
		return syscall.ENOTDIR
	case errors.Is(err, fs.ErrPermission) || isRemote && strings.HasSuffix(remote.Exception(), "AccessControlException"):
		return fmt.Errorf("%w; the user is that of the Kerberos ticket, or else HADOOP_USER_NAME", fs.ErrPermission)
	case isRemote:
		firstLine, _, _ := strings.Cut(remote.Message(), "\n")
		return fault.New(fault.ErrStorage, "the name node refused: %s (%s)", firstLine, remote.Exception()[strings.LastIndexByte(remote.Exception(), '.')+1:])
	case isTimeout(err):
		return fault.New(fault.ErrStorage, "HDFS does not answer in time; --s3-timeout gives it longer (%v)", err)
	case mentions(err, "no such host"):
		return fault.New(fault.ErrStorage, "%v; for a name service, set HADOOP_CONF_DIR", err)
	case isTransient(err):
		return fault.New(fault.ErrStorage, "cannot reach HDFS: %v", err)
	default:
		return err
	}
}
