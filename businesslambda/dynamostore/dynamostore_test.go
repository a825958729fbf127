package dynamostore

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go/middleware"

	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/businesslambda/storetest"
	"example.com/unicornrentals/internal/testkit/awstest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestStore(t *testing.T) {
	client := awstest.DynamoDB(t, awstest.Moto(t))
	open := func(t *testing.T) *Store { return New(client, awstest.NewTable(t, client)) }
	storetest.Run(t, func(t *testing.T) rental.Store { return open(t) })

	t.Run("format 1 opens", func(t *testing.T) {
		var dump struct{ Items []json.RawMessage } // as "aws dynamodb scan" prints it
		text, _ := os.ReadFile("testdata/format1.json")
		if err := json.Unmarshal(text, &dump); err != nil {
			t.Fatal(err)
		}
		var items []item
		for _, raw := range dump.Items {
			stored, err := attributevalue.UnmarshalMapJSON(raw)
			if err != nil {
				t.Fatal(err)
			}
			items = append(items, stored)
		}
		store := open(t)
		load(t, store, items)
		storetest.CheckFormat1(t, store)
	})

	t.Run("a later format is refused untouched", func(t *testing.T) {
		store := open(t)
		service := rental.NewService(store, time.Now)
		if err := store.Commit(t.Context(), rental.Change{Header: &rental.Header{Format: 2}}); err != nil {
			t.Fatal(err)
		}
		apply := func() error {
			_, err := service.Apply(t.Context(), rental.Updates(fleetfile.Starter()...))
			return err
		}
		for _, call := range append(storetest.Calls(t, service), storetest.Call{Name: "apply", Run: apply}) {
			if err := call.Run(); err == nil || !strings.Contains(err.Error(), "format 2") {
				t.Errorf("%s: %v", call.Name, err)
			}
		}
		if out, err := client.Scan(t.Context(), &dynamodb.ScanInput{TableName: store.table}); err != nil || out.Count != 1 {
			t.Errorf("the table changed: %v, %v", out, err)
		}
	})

	t.Run("a search stops short, and its cursor goes on", func(t *testing.T) {
		store := open(t)
		listing := slices.DeleteFunc(itemsOf(store, addAll(storetest.Haystack())), func(stored item) bool {
			return stored["pk"].(*types.AttributeValueMemberS).Value != "listing"
		})
		load(t, store, listing)
		storetest.CheckSearch(t, store, 1, 2)
	})

	t.Run("an interrupted change of type leaves the listing right", func(t *testing.T) {
		store := open(t)
		service := rental.NewService(store, time.Now)
		testenv.Must(service.Seed(t.Context(), fleetfile.Starter()))
		read := testenv.Must(store.Unicorn(t.Context(), "prism"))
		testenv.Must(service.Book(t.Context(), rental.Operation{Customer: "ann", ID: "1"}, rental.Order{Unicorn: "Prism"}))

		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		interrupted := New(dynamodb.New(client.Options(), afterEachSuccess(interrupt)), *store.table)
		entry := read.Entry
		entry.Type = "Zebra"
		if err := interrupted.Commit(ctx, rental.Change{Revised: []rental.Revision{{Old: *read, New: entry}}}); err != nil {
			t.Error(err)
		}
		if page := testenv.Must(service.List(t.Context(), rental.Query{Type: "Zebra"})); len(page.Offers) != 1 || page.Offers[0].Available {
			t.Errorf("got %+v", page.Offers)
		}
	})

	t.Run("outcomes alone have a time to live", func(t *testing.T) {
		store := open(t)
		service, now := rental.NewService(store, time.Now), time.Now()
		_, seedErr := service.Seed(t.Context(), fleetfile.Starter())
		_, bookErr := service.Book(t.Context(), rental.Operation{Customer: "ann", ID: "1", SentAt: now}, rental.Order{Unicorn: "Prism"})
		out, err := store.client.Scan(t.Context(), &dynamodb.ScanInput{TableName: store.table, FilterExpression: new("attribute_exists(" + ExpiryAttribute + ")")})
		if err := errors.Join(seedErr, bookErr, err); err != nil {
			t.Fatal(err)
		}
		want := item{"sk": text("operation#1"), ExpiryAttribute: number(now.Add(rental.OutcomeLifetime).Unix())}
		for name, value := range want {
			if len(out.Items) != 1 || !reflect.DeepEqual(out.Items[0][name], value) {
				t.Errorf("%s is wrong in %v", name, out.Items)
			}
		}
	})

	t.Run("a query goes on past one megabyte", func(t *testing.T) {
		store, herd := open(t), storetest.Herd(300)
		for i := range herd {
			herd[i].Description = strings.Repeat("🦄", 1000)
		}
		load(t, store, itemsOf(store, addAll(herd)))
		if fleet, err := store.Fleet(t.Context()); err != nil || len(fleet) != len(herd) {
			t.Errorf("got %d unicorns, %v", len(fleet), err)
		}
	})
}

func afterEachSuccess(do func()) func(*dynamodb.Options) {
	step := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleInitialize(ctx, in)
		if err == nil {
			do()
		}
		return out, metadata, err
	}
	return dynamodb.WithAPIOptions(func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("afterEachSuccess", step), middleware.Before)
	})
}

func TestARevisionCoversEveryField(t *testing.T) {
	var attributes []string
	for field := range reflect.TypeFor[rental.Entry]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		attributes = append(attributes, name)
	}
	if !slices.Equal(attributes, entryAttributes) {
		t.Errorf("entryAttributes must be %q", attributes)
	}
}

func addAll(entries []rental.Entry) rental.Change {
	change := rental.Change{Header: &rental.Header{Format: rental.Format}, Added: entries}
	for i := range entries {
		change.Names = append(change.Names, rental.NameChange{Key: rental.Key(entries[i].Name), Owner: &entries[i]})
	}
	return change
}

func itemsOf(store *Store, change rental.Change) (items []item) {
	for _, write := range store.transaction(change, requireSameBooking).writes {
		items = append(items, write.Put.Item)
	}
	return items
}

// load avoids transactions, for each of which moto copies the whole table.
func load(t *testing.T, store *Store, items []item) {
	for batch := range slices.Chunk(items, 25) {
		var puts []types.WriteRequest
		for _, stored := range batch {
			puts = append(puts, types.WriteRequest{PutRequest: &types.PutRequest{Item: stored}})
		}
		out, err := store.client.BatchWriteItem(t.Context(), &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{*store.table: puts}})
		if err != nil || len(out.UnprocessedItems) > 0 {
			t.Fatalf("loading: %v, %v", out, err)
		}
	}
}

// moto never throttles or reports a conflict, so these replies follow DynamoDB's API reference.
func TestRepliesThatMeanNotNow(t *testing.T) {
	cancelled := func(code string) string {
		return `"TransactionCanceledException","CancellationReasons":[{"Code":"None"},{"Code":"` + code + `"}]`
	}
	for reply, want := range map[string]error{
		cancelled("TransactionConflict"):           rental.ErrConflict,
		cancelled("ThrottlingError"):               rental.ErrConflict,
		cancelled("ProvisionedThroughputExceeded"): rental.ErrConflict,
		`"TransactionInProgressException"`:         rental.ErrConflict,
		`"ThrottlingException"`:                    rental.ErrBusy,
		`"RequestLimitExceeded"`:                   rental.ErrBusy,
		cancelled("ValidationError"):               nil,
		`"ResourceNotFoundException"`:              nil,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusBadRequest)
			_, _ = io.WriteString(w, `{"__type":`+reply+`}`)
		}))
		err := New(dynamodb.New(awstest.DynamoDB(t, server.URL).Options(), ShortRetries), "table").Commit(t.Context(), addAll(storetest.Herd(1)))
		server.Close()
		if err == nil || errors.Is(err, rental.ErrConflict) != errors.Is(want, rental.ErrConflict) || errors.Is(err, rental.ErrBusy) != errors.Is(want, rental.ErrBusy) {
			t.Errorf("%s: got %v, want %v", reply, err, want)
		}
	}
}
