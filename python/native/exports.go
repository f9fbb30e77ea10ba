// Command native is the shared library inside the Python package. Requests and replies are JSON, and rows are Arrow.
package main

/*
#include <stdint.h>
#include <stdlib.h>

// The first two are an ArrowArray and an ArrowSchema.
typedef struct {
	int64_t array[10];
	int64_t schema[9];
	char *reply;
} exchange;

*/
import "C"

import (
	"encoding/json"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/cdata"

	"github.com/minisql/minisql/internal/base/fault"
)

func main() {}

func partsOf(out *C.exchange) (*cdata.CArrowArray, *cdata.CArrowSchema) {
	return (*cdata.CArrowArray)(unsafe.Pointer(&out.array)), (*cdata.CArrowSchema)(unsafe.Pointer(&out.schema))
}

//export minisql_call
func minisql_call(text *C.char, out *C.exchange) { //nolint:staticcheck // the name is C's
	answer, err := exchange(C.GoString(text), out)
	if err != nil {
		answer.Failure = failureOf(err)
	}
	encoded, _ := json.Marshal(answer) // it has only texts and finite numbers
	out.reply = C.CString(string(encoded))
}

func exchange(text string, out *C.exchange) (answer reply, err error) {
	defer fault.Recover(&err)
	var r request
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		return answer, fault.New(fault.ErrInvalid, "%w", err)
	}
	answer, err = r.serve()
	if answer.batch != nil {
		defer answer.batch.Release()
		array, schema := partsOf(out)
		cdata.ExportArrowRecordBatch(answer.batch, array, schema)
		answer.HasBatch = true
	}
	return answer, err
}

// minisql_release frees the reply, and the batch unless Python has taken it.
//
//export minisql_release
func minisql_release(out *C.exchange) { //nolint:staticcheck // the name is C's
	array, schema := partsOf(out)
	cdata.ReleaseCArrowArray(array)
	cdata.ReleaseCArrowSchema(schema)
	C.free(unsafe.Pointer(out.reply))
}
