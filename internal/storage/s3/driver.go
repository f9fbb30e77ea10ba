// Package s3 is the store of Amazon S3 and of the services that speak its protocol.
package s3

import "github.com/minisql/minisql/internal/storage"

// Driver serves s3:// and s3a:// URLs. It reads no AWS setting until the first of them.
var Driver = storage.S3Driver
