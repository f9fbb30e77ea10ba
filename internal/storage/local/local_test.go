package local

import (
	"testing"

	"github.com/minisql/minisql/internal/storage/storagetest"
)

func TestContract(t *testing.T) { storagetest.Run(t, Driver, (*testing.T).TempDir) }
