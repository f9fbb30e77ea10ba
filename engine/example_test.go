package engine_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/minisql/minisql/engine"
)

func Example() {
	indexes, err := os.MkdirTemp("", "indexes")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(indexes)
	db, err := engine.Open(engine.Config{Warehouse: "../testdata/warehouse", IndexDir: indexes})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	ctx := context.Background()
	if err := db.Exec(ctx, "CREATE INDEX by_phone USING bloom ON users (phone)"); err != nil {
		log.Fatal(err)
	}
	rows, err := db.Query(ctx, "SELECT id, name FROM users WHERE phone = ?", 123456789)
	if err != nil {
		log.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		var name string
		if err := rows.Scan(&id, &name); err != nil {
			log.Fatal(err)
		}
		fmt.Println(id, name)
	}
	if err := rows.Err(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("read %d of %d stripes\n", rows.Stats().StripesRead, rows.Stats().Stripes)
	// Output:
	// 4242 user4242
	// read 1 of 15 stripes
}

func ExampleError() {
	db, err := engine.Open(engine.Config{Warehouse: "../testdata/warehouse"})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	err = db.Exec(context.Background(), "SELECT nane FROM users")
	var place *engine.Error
	if errors.Is(err, engine.ErrNotFound) && errors.As(err, &place) {
		fmt.Println(place.Line, place.Column, place.Word)
		fmt.Println(err)
	}
	// Output:
	// 1 8 nane
	// line 1:8: unknown column "nane"; did you mean "name"?
}
