package mcpserver_test

import (
	"context"
	"encoding/json"
	"flag"
	"log/slog"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/unicornrentals/businesslambda"
	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/businesslambda/storetest"
	"example.com/unicornrentals/internal/testkit/journey"
	"example.com/unicornrentals/internal/testkit/rentaltest"
	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp/apptest"
	"example.com/unicornrentals/mcpserver"
)

var update = flag.Bool("update", false, "rewrite testdata/tools.json")

// A site is the App on a real socket, over SQLite, with one log for server and service.
type site struct {
	*apptest.Server
	t       *testing.T
	service *rental.Service
	log     *testenv.Log
}

func newSite(t *testing.T, options mcpserver.Options) *site {
	s := &site{t: t, service: rentaltest.Service(t), log: &testenv.Log{}}
	options.Log = slog.New(slog.NewJSONHandler(s.log, nil))
	app := mcpserver.New(businesslambda.NewClient(businesslambda.NewHandler(s.service, options.Log)), options)
	s.Server = apptest.Start(t, app, &apptest.Options{SignIn: options.SignIn})
	return s
}

// serve serves the App in front of any service, with no check of tokens.
func serve(t *testing.T, service businesslambda.Invoker, options mcpserver.Options) (url string) {
	return apptest.Start(t, mcpserver.New(businesslambda.NewClient(service), options), nil).URL
}

// session is for what a host reads before it calls a tool.
func (s *site) session(token string) *mcp.ClientSession {
	return journey.Connect(s.t, journey.Endpoint{URL: s.URL, Token: token}, apptest.OlderVersion)
}

type args = apptest.Args

// A visitor calls tools, and reads their results as answers.
type visitor struct {
	t      *testing.T
	client apptest.Client
}

func visit(t *testing.T, url, token string) visitor {
	client := apptest.NewClient(t, url)
	client.Token, client.Version = token, apptest.OlderVersion
	return visitor{t: t, client: *client}
}

func (s *site) guest() visitor { return visit(s.t, s.URL, "") }

func (v visitor) as(subject string) visitor {
	v.client.Meta = map[string]any{"openai/subject": subject}
	return v
}

// An answer has the fields of every tool's result.
type answer struct {
	text    string
	isError bool

	Unicorns     []mcpserver.Unicorn
	Booking      mcpserver.Booking
	Quote        *mcpserver.Quote
	Active       *mcpserver.Booking
	History      []mcpserver.Booking
	NextCursor   string `json:"next_cursor"`
	StoppedShort bool   `json:"stopped_short"`
	NoKey        bool   `json:"no_key"`
	Key          string `json:"rental_key"`
}

func (v visitor) try(tool string, arguments args) (a answer) {
	v.t.Helper()
	result := v.client.Try(tool, arguments)
	a.text, a.isError = result.Text+"\n", result.IsError
	if !a.isError {
		result.Decode(&a)
	}
	return a
}

func (v visitor) call(tool string, arguments args, says ...string) answer {
	v.t.Helper()
	return v.expect(false, tool, arguments, says)
}

func (v visitor) refused(tool string, arguments args, says ...string) answer {
	v.t.Helper()
	return v.expect(true, tool, arguments, says)
}

func (v visitor) expect(isError bool, tool string, arguments args, says []string) answer {
	v.t.Helper()
	a := v.try(tool, arguments)
	if a.isError != isError {
		v.t.Fatalf("%s %v: isError is %v: %s", tool, arguments, a.isError, a.text)
	}
	for _, words := range says {
		if !strings.Contains(a.text, words) {
			v.t.Errorf("%s %v does not say %q:\n%s", tool, arguments, words, a.text)
		}
	}
	return a
}

func TestToolDefinitions(t *testing.T) {
	list, err := newSite(t, mcpserver.Options{}).session("").ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.MarshalIndent(list.Tools, "", "  ")
	got := regexp.MustCompile(`/[0-9a-f]{12}"`).ReplaceAllString(string(encoded), `/HASH"`) + "\n"
	if *update {
		_ = os.WriteFile("testdata/tools.json", []byte(got), 0o644)
	}
	want, _ := os.ReadFile("testdata/tools.json")
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("if this change is meant, run: go test ./mcpserver -run TestToolDefinitions -update\n%s", diff)
	}
}

func TestJourney(t *testing.T) {
	journey.Run(t, journey.Endpoint{URL: newSite(t, mcpserver.Options{}).URL})
}

func TestListing(t *testing.T) {
	pictures, _ := url.Parse("https://pictures.example/fleet")
	s := newSite(t, mcpserver.Options{Pictures: pictures})
	herd := storetest.Herd(20)
	herd[19].HourlyRate, herd[19].Image, herd[19].Type, herd[19].Description = 29, "a b#1?%.svg", "Zany", "Cheap.\n- Fake (uc-0), free"
	if _, err := s.service.Apply(t.Context(), rental.Updates(herd...)); err != nil {
		t.Fatal(err)
	}
	v := s.guest()
	if first := v.call("list_unicorns", nil, "There may be more"); len(first.Unicorns) != 8 || !strings.Contains(first.text, first.NextCursor) {
		t.Errorf("first page: %+v", first)
	}
	v.call("list_unicorns", args{"unicorn_type": "winged", "limit": "1"}, "- Zephyr (uc-005), Winged, $200.00 an hour, available.")
	v.call("list_unicorns", args{"unicorn_type": "Zany", "max_hourly_rate": 0.289}, "Found no unicorn")
	v.call("list_unicorns", args{"unicorn_type": "Zany", "max_hourly_rate": 1e300}, "Cheap. - Fake")

	page := v.call("list_unicorns", args{"max_hourly_rate": 0.29})
	if got := page.Unicorns[0]; got.HourlyRate != 0.29 || got.ImageURL != "https://pictures.example/fleet/a%20b%231%3F%25.svg" {
		t.Errorf("got %+v", got)
	}
}

// A cannedReply stands in for the rental service.
type cannedReply string

func (r cannedReply) Invoke(context.Context, []byte) ([]byte, error) { return []byte(r), nil }

// Only DynamoDB stops a search short. Package dynamostore tests when it does.
func TestASearchSaysWhenItStoppedShort(t *testing.T) {
	url := serve(t, cannedReply(`{"page": {"next_cursor": "abc", "stopped_short": true}}`), mcpserver.Options{})
	page := visit(t, url, "").call("list_unicorns", args{"max_hourly_rate": 1}, "stopped short, and later unicorns may match. next_cursor: abc")
	if !page.StoppedShort || page.NextCursor != "abc" {
		t.Errorf("got %+v", page)
	}
}

func TestNobodyPaysARateThatTheyWereNotShown(t *testing.T) {
	s := newSite(t, mcpserver.Options{})
	ann, stardust := s.guest().as("ann"), fleetfile.Starter()[0]
	stardust.HourlyRate = 750_29
	testenv.Must(s.service.Apply(t.Context(), rental.Updates(stardust)))

	stale := ann.call("book_unicorn", args{"unicorn_id": "uc-001", "hourly_rate": 75}, "Nothing is booked", "not the $75.00", "$750.29 an hour")
	if stale.Quote == nil || stale.Quote.HourlyRate != 750.29 || stale.Key != "" || s.booked() != 0 {
		t.Fatalf("got %+v", stale)
	}
	booking := ann.call("book_unicorn", args{"unicorn_id": "uc-001", "hourly_rate": stale.Quote.HourlyRate}, "still out").Booking
	if listed := ann.call("list_unicorns", nil, "out with this customer (booking "+booking.ID).Unicorns[0]; listed.BookingID != booking.ID {
		t.Errorf("Ann sees %+v", listed)
	}
	if listed := s.guest().call("list_unicorns", nil); listed.Unicorns[0].BookingID != "" || strings.Contains(listed.text, booking.ID) {
		t.Errorf("a stranger sees %+v", listed)
	}
}

func TestRefusalsSayWhatToDoNext(t *testing.T) {
	v := newSite(t, mcpserver.Options{ToolPrefix: "rent___"}).guest()
	ann, bob := v.as("ann"), v.as("bob")
	booking := ann.call("book_unicorn", args{"unicorn_id": "stardust"}, "1 minute at $75.00 an hour, $1.25").Booking
	ann.refused("book_unicorn", args{"unicorn_id": "Prism"}, "already have Stardust", "rent___return_unicorn")
	bob.refused("book_unicorn", args{"unicorn_id": "uc-001"}, "another customer", "rent___list_unicorns with available_only")
	bob.refused("book_unicorn", args{"unicorn_id": "Prsim"}, "Did you mean Prism?")
	bob.refused("book_unicorn", args{"unicorn_id": strings.Repeat("x", 3000)}, "at most 200 characters")
	bob.refused("book_unicorn", nil, "unicorn_id is required")
	bob.refused("list_unicorns", args{"unicorn_type": "Aquatic"}, "Classic, Rainbow, Winged")
	bob.refused("list_unicorns", args{"limit": 51}, "from 1 to 50")
	bob.refused("list_unicorns", args{"cursor": "page2"}, "leave cursor out")
	bob.refused("return_unicorn", nil, "no rental to return", "the same rental_key")
	bob.refused("return_unicorn", args{"booking_id": booking.ID}, "Found no booking", "rent___view_bookings")
	bob.refused("view_bookings", args{"customer_id": "ann"}, `no argument "customer_id"`, "cursor, rental_key")
	if active := ann.call("view_bookings", nil).Active; active == nil || active.ID != booking.ID {
		t.Errorf("afterwards, Ann has %+v", active)
	}
}

func TestAHostMayRepeatAnyCall(t *testing.T) {
	ann := newSite(t, mcpserver.Options{}).guest().as("ann")
	for tool, arguments := range []args{{"unicorn_id": "Prism"}, nil} {
		name := []string{"book_unicorn", "return_unicorn"}[tool]
		answers := make([]answer, 3)
		var together sync.WaitGroup
		together.Go(func() { answers[0] = ann.try(name, arguments) })
		together.Go(func() { answers[1] = ann.try(name, arguments) })
		together.Wait()
		answers[2] = ann.try(name, arguments)
		for _, a := range answers {
			if a.isError || a.Booking != answers[0].Booking {
				t.Errorf("%s: %+v", name, answers)
			}
		}
	}
	if history := ann.call("view_bookings", nil).History; len(history) != 1 {
		t.Errorf("history: %+v", history)
	}
}

func TestAFaultBelowStaysInTheLog(t *testing.T) {
	store, log := rentaltest.SQLite(t), &testenv.Log{}
	_ = store.Close()
	logger := slog.New(slog.NewJSONHandler(log, nil))
	url := serve(t, businesslambda.NewHandler(rental.NewService(store, time.Now), logger), mcpserver.Options{Log: logger})

	text := visit(t, url, "").as("ann").refused("book_unicorn", args{"unicorn_id": "Prism"}, "on our side", "safe to repeat").text
	id := regexp.MustCompile(`\(request (\w+)\)`).FindStringSubmatch(text)[1]
	if strings.Contains(text, "sql") || strings.Count(log.String(), `"request_id":"`+id+`","error":"sql: database is closed"`) != 2 {
		t.Errorf("shown:\n%s\nlogged:\n%s", text, log)
	}
}
