package mcpserver_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"example.com/unicornrentals/businesslambda"
	"example.com/unicornrentals/businesslambda/dynamostore"
	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/internal/testkit/awstest"
	"example.com/unicornrentals/internal/testkit/rentaltest"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpserver"
)

// In one round, each customer calls from two conversations at once.
const conversations, callsEach = 2 * modelCustomers, 25

// rounds runs a few seeded rounds, or with TEST_LONG enough for 100,000 calls.
func rounds(t *testing.T, few int, open func(*testing.T, *chaos) rental.Store) {
	if os.Getenv("TEST_LONG") != "" {
		few = 100_000 / (conversations * callsEach)
	}
	for seed := range few {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			if err := runRound(t, uint64(seed), open); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestFaultsOnSQLite(t *testing.T) {
	rounds(t, 4, func(t *testing.T, _ *chaos) rental.Store { return rentaltest.SQLite(t) })
}

func TestFaultsOnDynamoDB(t *testing.T) {
	rounds(t, 1, func(t *testing.T, c *chaos) rental.Store {
		moto := awstest.Moto(t) // one for each round, as it never frees what a transaction copies
		table := awstest.NewTable(t, awstest.DynamoDB(t, moto))
		config := rentaltest.AWS(t, c.serve(t, testenv.Proxy(moto)))
		return dynamostore.New(dynamodb.NewFromConfig(config, dynamostore.ShortRetries), table)
	})
}

// A spoiledStore has lost one of its conditions.
type spoiledStore struct {
	rental.Store
	spoil func(rental.Store, *rental.Change)
}

func (s spoiledStore) Commit(ctx context.Context, change rental.Change) error {
	time.Sleep(time.Millisecond) // so that others get between the read and the write
	s.spoil(s.Store, &change)
	return s.Store.Commit(ctx, change)
}

func TestTheFaultTestCanFail(t *testing.T) {
	for condition, spoil := range map[string]func(rental.Store, *rental.Change){
		"the operation is new": func(_ rental.Store, change *rental.Change) { change.Outcome = nil },
		"the unicorn is unchanged": func(store rental.Store, change *rental.Change) {
			for i, handover := range change.Handovers {
				if current, _ := store.Unicorn(context.Background(), handover.Unicorn.ID); current != nil {
					change.Handovers[i].Unicorn.Version = current.Version
				}
			}
		},
	} {
		t.Run(condition, func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(30) {
				err := runRound(t, seed, func(t *testing.T, _ *chaos) rental.Store { return spoiledStore{rentaltest.SQLite(t), spoil} })
				if errors.Is(err, errBroken) {
					return
				}
			}
			t.Error("no round noticed")
		})
	}
}

// A record is one call, as the customer saw it.
type record struct {
	step
	bookingID  string // the one named in a return
	loseReply  bool
	identified bool // whether the call had a key or a subject
	start, end int64
	answer     answer
}

// runRound drives customers through MCP while everything below the server misbehaves, and
// replies get lost above it.
func runRound(t *testing.T, seed uint64, open func(*testing.T, *chaos) rental.Store) error {
	c := &chaos{random: rand.New(rand.NewPCG(seed, 0)), counts: map[string]int{}, calm: true}
	service, quiet := rental.NewService(open(t, c), time.Now), slog.New(slog.DiscardHandler)
	if _, err := service.Seed(t.Context(), fleetfile.Starter()[:modelUnicorns]); err != nil {
		t.Fatal(err)
	}
	lambda := c.serve(t, rentaltest.LambdaAPI(businesslambda.NewHandler(service, quiet)))
	host := visit(t, serve(t, businesslambda.NewFunction(rentaltest.AWS(t, lambda), "function"), mcpserver.Options{Log: quiet}), "")
	callers := newCallers(host)
	c.calm = false

	began := time.Now()
	perform := func(r record) record {
		arguments := args{}
		if r.tool == "book_unicorn" {
			arguments["unicorn_id"] = fmt.Sprint("uc-00", r.unicorn)
		} else if r.bookingID != "" {
			arguments["booking_id"] = r.bookingID
		}
		r.start = int64(time.Since(began))
		r.answer, r.identified = callers[r.customer].try(r.tool, arguments, r.loseReply)
		r.end = int64(time.Since(began))
		return r
	}

	records := make([][]record, conversations)
	var talking sync.WaitGroup
	for i := range conversations {
		talking.Go(func() {
			random, lastBooking := rand.New(rand.NewPCG(seed, uint64(i+1))), ""
			tools := []string{"book_unicorn", "book_unicorn", "book_unicorn", "return_unicorn", "return_unicorn", "view_bookings", "list_unicorns"}
			for call := range callsEach {
				r := record{step: step{tool: tools[random.IntN(len(tools))], customer: i / 2, unicorn: 1 + random.IntN(modelUnicorns)}}
				r.loseReply = random.IntN(12) == 0
				if call == 0 { // for those who have no key yet, this is the worst reply to lose
					r.tool, r.loseReply = "book_unicorn", true
				}
				if random.IntN(2) == 0 && r.tool == "return_unicorn" {
					r.bookingID = lastBooking
				}
				if r = perform(r); r.answer.Booking.ID != "" && !r.loseReply {
					lastBooking = r.answer.Booking.ID
				}
				records[i] = append(records[i], r)
			}
		})
	}
	talking.Wait()
	c.settle()

	// In the calm, everyone returns and looks, so a stuck or lost booking must show.
	all := slices.Concat(records...)
	for customer := range modelCustomers {
		all = append(all, perform(record{step: step{tool: "view_bookings", customer: customer}}), perform(record{step: step{tool: "return_unicorn", customer: customer}}))
	}
	for unicorn := range modelUnicorns {
		all = append(all, perform(record{step: step{tool: "list_unicorns", unicorn: unicorn + 1}}))
	}
	t.Logf("%d calls; faults: %v", len(all), c.counts)
	for _, unicorn := range host.call("list_unicorns", nil).Unicorns {
		if !unicorn.Available {
			return fmt.Errorf("%w: %s is out on a rental that no customer can reach", errBroken, unicorn.Name)
		}
	}
	return judge(all, readLedger(callers))
}

// A ledger holds every receipt by its booking's id, with its number among the customer's.
type ledger map[string]numbered

type numbered struct {
	mcpserver.Booking
	number int
}

func readLedger(callers []*caller) ledger {
	all := ledger{}
	for _, customer := range callers {
		var receipts []mcpserver.Booking
		for cursor, more := "", true; more; more = cursor != "" {
			page, _ := customer.try("view_bookings", args{"cursor": cursor}, false)
			receipts, cursor = append(receipts, page.History...), page.NextCursor
		}
		for i, receipt := range receipts {
			all[receipt.ID] = numbered{receipt, len(receipts) - i}
		}
	}
	return all
}

var errBroken = errors.New("the rules were broken")

func judge(records []record, ledger ledger) error {
	unicornOf := func(b mcpserver.Booking) int { return int(b.UnicornID[len(b.UnicornID)-1] - '0') }
	var history []porcupine.Operation
	unknown := 0
	for _, r := range records {
		a := r.answer
		if !r.identified && r.tool != "list_unicorns" {
			continue // it must have done nothing, so the history has to make sense without it
		}
		final, kept := ledger[a.Booking.ID]
		if a.Booking.ID != "" && (!kept || a.Booking.Status != "booked" && a.Booking != final.Booking) {
			return fmt.Errorf("%w: a customer was told %+v, but the ledger has %+v", errBroken, a.Booking, final)
		}

		o := outcome{booking: final.number}
		switch r.booking = ledger[r.bookingID].number; {
		case a.isError && strings.Contains(a.text, "(request "):
			o.unknown, r.end = true, math.MaxInt64
			unknown++
		case a.isError:
			o.refused = true
		case r.tool == "book_unicorn":
			o.unicorn = unicornOf(a.Booking)
		case r.tool == "list_unicorns":
			o.free = a.Unicorns[r.unicorn-1].Available
		case r.tool == "view_bookings":
			if len(a.History) > 0 {
				o.ended = ledger[a.History[0].ID].number
			}
			if a.Active != nil {
				o.booking, o.unicorn = ledger[a.Active.ID].number, unicornOf(*a.Active)
			}
		}
		history = append(history, porcupine.Operation{Input: r.step, Call: r.start, Output: o, Return: r.end})
	}

	if unknown > len(records)/3 || len(ledger) < modelCustomers {
		return fmt.Errorf("too little happened to judge: %d calls failed, and %d bookings were made", unknown, len(ledger))
	}
	switch porcupine.CheckOperationsTimeout(rules, history, time.Minute) {
	case porcupine.Illegal:
		return fmt.Errorf("%w: no order explains %+v", errBroken, history)
	case porcupine.Unknown:
		return errors.New("porcupine ran out of time")
	}
	return nil
}
