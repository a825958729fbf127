package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"example.com/unicornrentals/businesslambda/dynamostore"
	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/businesslambda/sqlitestore"
	"example.com/unicornrentals/internal/testkit/awstest"
	"example.com/unicornrentals/internal/testkit/rentaltest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.RunSharingBuilds(m) }

// says runs the command in this process, and checks its output or, after "error: ", its error.
func says(t *testing.T, want string, args ...string) {
	t.Helper()
	var out strings.Builder
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	root.SetErr(&out)
	if err := root.ExecuteContext(t.Context()); err != nil {
		out.WriteString("error: " + err.Error())
	}
	if !strings.Contains(out.String(), want) {
		t.Errorf("unicorn %s\n got %s\nwant %s", strings.Join(args, " "), &out, want)
	}
}

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "fleet.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFleetInADataFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	says(t, "error: there is no data in "+dir, "fleet", "list", "--data", dir)
	says(t, "was not applied", "fleet", "apply", writeFile(t, "{"), "--data", dir)
	if _, err := os.Stat(dir); err == nil {
		t.Error("a failed command made the folder")
	}
	store, err := sqlitestore.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	testFleet(t, store, "--data="+dir)
}

func TestFleetInATable(t *testing.T) {
	moto := awstest.Moto(t)
	t.Setenv("AWS_ENDPOINT_URL", moto)
	client := dynamodb.NewFromConfig(rentaltest.AWS(t, moto))
	table := awstest.NewTable(t, client)
	testFleet(t, dynamostore.New(client, table), "--table="+table)
	says(t, `error: there is no table "nope" in us-east-1`, "fleet", "list", "--table=nope")
}

func testFleet(t *testing.T, store rental.Store, where string) {
	const clover = `{"unicorn_id": "uc-7", "name": "Clover", "type": "Classic", "description": "Slow.", "hourly_rate": 60`
	fleet := func(entries string) string { return writeFile(t, `{"unicorns": [`+entries+`]}`) }

	says(t, "1 added, 0 updated, 0 unchanged", "fleet", "apply", fleet(clover+"}"), where)
	says(t, "0 added, 0 updated, 1 unchanged", "fleet", "apply", fleet(clover+"}"), where)
	says(t, "unicorn 1000: the entry must be an object, in { and }\n  and 10 more", "fleet", "apply", fleet(strings.Repeat("0,", 1010)), where)
	says(t, "was not applied:\n  unicorn 1 (\"uc-8\"): name belongs to", "fleet", "apply", fleet(strings.Replace(clover, "7", "8", 1)+"}"), where)
	says(t, "STATUS\nuc-7  Clover  Classic  $60.00   available\n", "fleet", "list", where)

	booking, err := rental.NewService(store, time.Now).Book(t.Context(), rental.Operation{Customer: "ann", ID: "1"}, rental.Order{Unicorn: "Clover"})
	if err != nil {
		t.Fatal(err)
	}
	says(t, `has no "nope.svg"`, "fleet", "apply", fleet(clover+`, "image": "nope.svg"}`), where)
	says(t, "0 added, 1 updated", "fleet", "apply", fleet(clover+`, "retired": true}`), where)
	says(t, "retired, booked ("+booking.ID, "fleet", "list", where)
	says(t, booking.ID+": Clover (uc-7) returned at", "fleet", "end", booking.ID, where)
	says(t, "retired\n", "fleet", "list", where)
	says(t, `error: Found no booking "bk-1"`, "fleet", "end", "bk-1", where)

	says(t, "0 added, 1 updated", "fleet", "apply", fleet(`{"unicorn_id": "uc-7", "retired": false}`), where)
	booking = testenv.Must(rental.NewService(store, time.Now).Book(t.Context(), rental.Operation{Customer: "ann", ID: "2"}, rental.Order{Unicorn: "Clover"}))
	says(t, "for $1.00\n1 ended\n", "fleet", "end", "--all", where)
	says(t, "0 ended\n", "fleet", "end", "--all", where)
	says(t, "error: give either", "fleet", "end", "--all", booking.ID, where)
	says(t, "error: give either", "fleet", "end", where)
}

func TestMistakesOnTheCommandLine(t *testing.T) {
	data := "--data=" + t.TempDir()
	says(t, `error: unknown command "lsit"`, "fleet", "lsit")
	says(t, "error: if any flags in the group [data table] are set", "fleet", "list", data, "--table=t")
	says(t, "error: --table needs a table's name", "fleet", "list", "--table=")
	says(t, "error: sign-in needs an audience", "serve", data, "--issuer=https://login.example")
	says(t, "error: sign-in needs an issuer", "serve", data, "--audience=rentals")
	says(t, "error: sign-in needs an issuer", "serve", data, "--issuer=", "--audience=")
	says(t, "error: the public URL must look like", "serve", data, "--public-url=tunnel.example")
	says(t, "error: cannot create the data folder", "serve", "--data="+filepath.Join(writeFile(t, ""), "data"))
}
