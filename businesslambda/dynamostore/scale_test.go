package dynamostore

import (
	"context"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/smithy-go/middleware"

	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/businesslambda/storetest"
	"example.com/unicornrentals/internal/testkit/awstest"
)

// A meter counts what the store asks of DynamoDB.
type meter struct {
	mu                                sync.Mutex
	requests, itemsRead, itemsWritten int
}

func (m *meter) attach(o *dynamodb.Options) {
	count := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleInitialize(ctx, in)
		m.mu.Lock()
		defer m.mu.Unlock()
		m.requests++
		switch result := out.Result.(type) {
		case *dynamodb.GetItemOutput:
			m.itemsRead++
		case *dynamodb.QueryOutput:
			m.itemsRead += int(result.ScannedCount)
		case *dynamodb.TransactWriteItemsOutput:
			m.itemsWritten += len(in.Parameters.(*dynamodb.TransactWriteItemsInput).TransactItems)
		case *dynamodb.ScanOutput:
			panic("a Scan")
		}
		return out, metadata, err
	}
	o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("meter", count), middleware.Before)
	})
}

func TestCostDoesNotGrow(t *testing.T) {
	unicorns, bookings := 300, 600
	if os.Getenv("TEST_LONG") != "" {
		unicorns, bookings = 10_000, 100_000
	}
	client := awstest.DynamoDB(t, awstest.Moto(t))

	itemsRead := func(unicorns, bookings int) map[string]int {
		store := New(client, awstest.NewTable(t, client))
		items := itemsOf(store, addAll(append(fleetfile.Starter(), storetest.Herd(unicorns-6)...)))
		for i := range bookings {
			b := rental.Booking{ID: fmt.Sprint("bk-", i), Customer: storetest.Regular, Number: int64(i/2 + 1), Status: rental.Returned}
			if i%2 == 1 {
				b.Customer, b.Number = fmt.Sprint("customer", i), 1
			}
			items = append(items, itemsOf(store, rental.Change{Started: &b})...)
		}
		load(t, store, items)
		storetest.CheckPaging(t, store, unicorns)

		m, read := &meter{}, map[string]int{}
		metered := New(dynamodb.New(client.Options(), m.attach), *store.table)
		for _, call := range storetest.Calls(t, rental.NewService(metered, time.Now)) {
			*m = meter{}
			if err := call.Run(); err != nil {
				t.Fatal(err)
			}
			read[call.Name] = m.itemsRead
			t.Logf("%d unicorns, %d bookings: %s makes %d requests, reads %d items, writes %d", unicorns, bookings, call.Name, m.requests, m.itemsRead, m.itemsWritten)
		}
		return read
	}

	small := itemsRead(6, 2*rental.HistoryLimit)
	for name, large := range itemsRead(unicorns, bookings) {
		if large == 0 || 2*large > 3*small[name] {
			t.Errorf("%s reads %d items, against %d on the small fleet", name, large, small[name])
		}
	}
}
