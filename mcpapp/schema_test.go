package mcpapp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/apptest"
)

type diner struct {
	Name  string  `json:"name" minLength:"2"`
	Age   *uint8  `json:"age,omitempty" maximum:"120"`
	Email *string `json:"email,omitempty" format:"email"`
	Diet  string  `json:"diet,omitempty" enum:"vegan, halal"`
	Note  *string `json:"note,omitempty"`
	Plus  *diner  `json:"plus,omitempty"`
}

type banquet struct {
	Diners  []diner          `json:"diners,omitempty" minItems:"1" maxItems:"2"`
	Day     mcpapp.Date      `json:"day,omitzero" example:"2027-01-31"`
	Starts  time.Time        `json:"starts,omitzero"`
	Codes   []string         `json:"codes,omitempty" pattern:"^[A-Z]{2}$" example:"AB"`
	Toasts  [][]string       `json:"toasts,omitempty"`
	Courses int              `json:"courses,omitempty" enum:"3,5"`
	Seats   map[int]int      `json:"seats,omitempty" maximum:"5"`
	Photo   []byte           `json:"photo,omitempty"`
	Till    netip.Addr       `json:"till,omitzero"`
	Account int64            `json:"account,omitempty,string"`
	Extra   any              `json:"extra,omitempty"`
	Price   *price           `json:"price,omitempty"`
	Hosts   map[string]diner `json:"hosts,omitempty"`
}

// A price has a schema that tags cannot express.
type price struct {
	Cents int    `json:"cents"`
	Label string `json:"label"`
}

func (price) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{
		Type:       "object",
		Properties: map[string]*jsonschema.Schema{"cents": {Ref: "#/$defs/cents"}, "label": {Type: "string"}},
		Required:   []string{"cents", "label"},
		Defs:       map[string]*jsonschema.Schema{"cents": {Type: "integer", MultipleOf: new(5.0)}},
	}
}

func quietApp() *mcpapp.App {
	return mcpapp.New("test", quiet)
}

func loggedApp() (*mcpapp.App, *testenv.Log) {
	log := &testenv.Log{}
	return mcpapp.New("test", &mcpapp.Options{Log: slog.New(slog.NewJSONHandler(log, nil))}), log
}

// echo is a tool that answers with the JSON of its decoded arguments.
func echo[In any]() mcpapp.Tool[In, string] {
	return mcpapp.Tool[In, string]{Name: "echo", Run: func(_ context.Context, _ *mcpapp.Call, in In) (string, error) {
		text, err := json.Marshal(in)
		return string(text), err
	}}
}

// returning is a tool that answers with out.
func returning[Out any](out Out) mcpapp.Tool[struct{}, Out] {
	return mcpapp.Tool[struct{}, Out]{Name: "get", Run: func(context.Context, *mcpapp.Call, struct{}) (Out, error) { return out, nil }}
}

func appWith[In, Out any](tool mcpapp.Tool[In, Out]) *mcpapp.App {
	app := quietApp()
	mcpapp.AddTool(app, tool)
	return app
}

func listed(t *testing.T, app *mcpapp.App) string {
	return serve(t, app, nil).post(request("tools/list", "{}")).body
}

func TestSlipsAreForgivenAtAnyDepth(t *testing.T) {
	client := apptest.Start(t, appWith(echo[banquet]()), nil).Guest()
	for sent, want := range map[string]string{
		`{"diners":[{"name":42,"age":"7.0","diet":" VEGAN","plus":null}]}`:             `{"diners":[{"name":"42","age":7,"diet":"vegan"}]}`,
		`{"diners":[{"name":"Al","age":"","diet":"","plus":{"name":"Bo","age":1e1}}]}`: `{"diners":[{"name":"Al","plus":{"name":"Bo","age":10}}]}`,
		`{"diners":[{"name":"Al","note":"","email":""}]}`:                              `{"diners":[{"name":"Al","email":"","note":""}]}`,
		`{"diners":[{"name":"Al","note":null}]}`:                                       `{"diners":[{"name":"Al"}]}`,
		`{"diners":"[{\"name\":\"Al\",\"age\":\"3\"}]"}`:                               `{"diners":[{"name":"Al","age":3}]}`,
		`"{\"courses\":\"5\"}"`:                                                        `{"courses":5}`,
		`{"hosts":{"top":"{\"name\":\"Al\"}"},"seats":{"1":"2"}}`:                      `{"seats":{"1":2},"hosts":{"top":{"name":"Al"}}}`,
		`{"day":" 2027-01-31 ","starts":"2027-01-31 19:30+0100"}`:                      `{"day":"2027-01-31","starts":"2027-01-31T19:30:00+01:00"}`,
		`{"day":"","starts":null,"till":"","codes":"null","price":""}`:                 `{}`,
		`{"toasts":[["",1]],"extra":""}`:                                               `{"toasts":[["","1"]],"extra":""}`,
		`{"account":9007199254740993,"seats":{"1":-9007199254740993.0}}`:               `{"seats":{"1":-9007199254740993},"account":"9007199254740993"}`,
		`{"price":{"cents":"15","label":""},"photo":"aGk=","till":"::1"}`:              `{"photo":"aGk=","till":"::1","price":{"cents":15,"label":""}}`,
	} {
		if got := client.Try("echo", json.RawMessage(sent)).Text; got != want {
			t.Errorf("%s\n got %s\nwant %s", sent, got, want)
		}
	}
}

func TestARefusalNamesThePathAndWhatToSend(t *testing.T) {
	client := apptest.Start(t, appWith(echo[banquet]()), nil).Guest()
	long := strings.Repeat("x", 5000)
	for sent, want := range map[string]string{
		`{"diners":[]}`:                                                "diners must be a list of 1 to 2 items.",
		`{"diners":[{"name":"Al"},{}]}`:                                "diners[1].name is required, and must be text of 2 to 200 characters.",
		`{"diners":[null]}`:                                            "diners[0] must be an object with name, age, email, diet, note, plus.",
		`{"diners":[{"name":"Al","Age":3}]}`:                           `diners[0] has no field "Age". It takes name, age, email, diet, note, plus.`,
		`{"diners":[{"name":"Al","diet":"raw"}]}`:                      `diners[0].diet must be one of "vegan", "halal".`,
		`{"diners":[{"name":"Al","email":"al"}]}`:                      "diners[0].email must be an email address such as name@example.com",
		`{"hosts":{"a":{"name":"Al","plus":{"name":"Bo","age":121}}}}`: "hosts.a.plus.age must be a whole number from 0 to 120.",
		`{"day":"31/01/2027"}`:                                         "day must be a date such as 2027-01-31.",
		`{"day":"2027-02-30"}`:                                         "day must be a date such as 2027-01-31.",
		`{"starts":"2027-01-31T19:30:00"}`:                             "starts must be a date and time with its offset from UTC, such as 2027-01-31T14:30:00Z",
		`{"codes":["AB","abc"]}`:                                       "codes[1] must be text of at most 200 characters that matches ^[A-Z]{2}$.",
		`{"codes":"AB, CD"}`:                                           "codes must be a list, each text of at most 200 characters that matches",
		`{"toasts":[["a","` + long + `"]]}`:                            "toasts[0][1] must be text of at most 200 characters.",
		`{"hosts":{"` + long + `":{"name":"Al"}}}`:                     `hosts has the key "` + long[:60] + `", which must be text of at most 200 characters.`,
		`{"courses":4}`:                                                "courses must be one of 3, 5.",
		`{"seats":{"1":99}}`:                                           "seats.1 must be a whole number, at most 5.",
		`{"seats":{"1":-1e19}}`:                                        "seats.1 is out of range",
		`{"seats":{"top":1}}`:                                          `seats has the key "top", which must be text that matches ^-?[0-9]+$.`,
		`{"photo":"!"}`:                                                "photo is not valid: illegal base64",
		`{"till":"here"}`:                                              `till is not valid: ParseAddr("here")`,
		`{"account":"99999999999999999999"}`:                           "account must be text that holds the JSON of a Go int64.",
		`{"price":{"cents":12,"label":"a"}}`:                           "price does not fit its schema: ",
		`{"price":{"cents":"few","label":"a"}}`:                        "price.cents must be a whole number.",
	} {
		if got := client.Try("echo", json.RawMessage(sent)); !got.IsError || !strings.HasPrefix(got.Text, want) {
			t.Errorf("%.100s\n got %.300s\nwant %s", sent, got.Text, want)
		}
	}
}

func TestNumbersAreChosenByTheirExactValue(t *testing.T) {
	type choices struct {
		ID   int64   `json:"id,omitempty" enum:"9007199254740993"`
		Rate float64 `json:"rate,omitempty" enum:"0.5,2"`
	}
	client := apptest.Start(t, appWith(echo[choices]()), nil).Guest()
	for sent, isChoice := range map[string]bool{
		`{"id":9007199254740993}`: true,
		`{"id":9007199254740992}`: false,
		`{"rate":2.0}`:            true,
		`{"rate":5e-1}`:           true,
		`{"rate":0.25}`:           false,
	} {
		if got := client.Try("echo", json.RawMessage(sent)); got.IsError == isChoice {
			t.Errorf("%s: got %s", sent, got.Text)
		}
	}
}

func TestAWholeNumberIsNeverRounded(t *testing.T) {
	type numbers struct {
		Wide   float64 `json:"wide,omitempty"`
		Narrow float32 `json:"narrow,omitempty"`
		Any    any     `json:"any,omitempty"`
	}
	client := apptest.Start(t, appWith(echo[numbers]()), nil).Guest()
	for sent, want := range map[string]string{
		`{"wide":9007199254740993}`:            "wide has too many digits: it would be rounded to 9007199254740992.",
		`{"narrow":16777217}`:                  "narrow has too many digits: it would be rounded to 16777216.",
		`{"any":{"ids":[1,9007199254740993]}}`: "any holds a number that has too many digits, or is out of range.",
		`{"wide":100000000000000000000000}`:    `{"wide":1e+23}`,
		`{"wide":0.12345678901234567890}`:      `{"wide":0.12345678901234568}`,
		`{"narrow":0.1,"any":[-0,12]}`:         `{"narrow":0.1,"any":[-0,12]}`,
	} {
		if got := client.Try("echo", json.RawMessage(sent)).Text; got != want {
			t.Errorf("%s\n got %s\nwant %s", sent, got, want)
		}
	}
}

// A label is a name, or a list of ids.
type label struct{ json.RawMessage }

func (label) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, {Type: "array", Items: &jsonschema.Schema{Type: "integer"}}}}
}

// A reachable has an email address or a phone number.
type reachable struct{ json.RawMessage }

func (reachable) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", AnyOf: []*jsonschema.Schema{{Required: []string{"email"}}, {Required: []string{"phone"}}}}
}

func TestARefusalNamesTheAlternatives(t *testing.T) {
	type alternatives struct {
		Label *label     `json:"label,omitempty"`
		Guest *reachable `json:"guest,omitempty"`
	}
	client := apptest.Start(t, appWith(echo[alternatives]()), nil).Guest()
	client.Call("echo", apptest.Args{"label": []int{1}})
	for sent, want := range map[string]string{
		`{"label":true}`:    "label must be text; or a list, each a whole number.",
		`{"label":[1,"a"]}`: "label must be text; or a list in which [1] must be a whole number.",
		`{"guest":{}}`:      "guest must be an object in which email is required; or an object in which phone is required.",
	} {
		mustHave(t, client.Try("echo", json.RawMessage(sent)).Text, want)
	}
}

func TestFormats(t *testing.T) {
	type formats struct {
		Time     string `json:"time,omitempty" format:"time"`
		Duration string `json:"duration,omitempty" format:"duration"`
		Email    string `json:"email,omitempty" format:"email"`
		Hostname string `json:"hostname,omitempty" format:"hostname"`
		IPv4     string `json:"ipv4,omitempty" format:"ipv4"`
		IPv6     string `json:"ipv6,omitempty" format:"ipv6"`
		URI      string `json:"uri,omitempty" format:"uri"`
		UUID     string `json:"uuid,omitempty" format:"uuid"`
	}
	client := apptest.Start(t, appWith(echo[formats]()), nil).Guest()
	for _, c := range []struct{ format, good, bad string }{
		{"time", "09:00:00+01:00", "9am"},
		{"duration", "P1DT2H", "P1DT"},
		{"email", "o'neil+x@mail.example", "Al <al@mail.example>"},
		{"hostname", "a-b.example", "-a.example"},
		{"ipv4", "192.0.2.1", "::1"},
		{"ipv6", "2001:db8::1", "192.0.2.1"},
		{"uri", "https://a.example/?q=1", "a.example/page"},
		{"uuid", "123E4567-e89b-12d3-a456-426614174000", "123e4567"},
	} {
		client.Call("echo", apptest.Args{c.format: c.good})
		mustHave(t, client.Try("echo", apptest.Args{c.format: c.bad}).Text, c.format+" must be ", " such as ")
	}
}

func TestSchemasSayWhatIsChecked(t *testing.T) {
	mustHave(t, listed(t, appWith(echo[banquet]())),
		`"diners":{"type":"array","items":{"$ref":"#/$defs/diner1"},"minItems":1,"maxItems":2}`,
		`"diet":{"type":"string","enum":["vegan","halal"]}`,
		`"day":{"type":"string","examples":["2027-01-31"],"format":"date"}`,
		`"starts":{"type":"string","format":"date-time"}`,
		`"items":{"type":"string","examples":["AB"],"maxLength":200,"pattern":"^[A-Z]{2}$"}`,
		`"courses":{"type":"integer","enum":[3,5]}`,
		`"photo":{"type":"string","contentEncoding":"base64"}`,
		`"extra":{"type":["string","number",`,
		`"cents":{"type":"integer","multipleOf":5}`)
	mustHave(t, listed(t, appWith(echo[struct{ Wait time.Duration }]())), `"Wait":{"type":"integer","description":"In nanoseconds."}`)
	mustHave(t, listed(t, appWith(echo[struct{}]())), `"inputSchema":{"type":"object","properties":{},"additionalProperties":false}`)
}

func TestAResultKeepsItsEnumsButNotItsLimits(t *testing.T) {
	mustHave(t, listed(t, appWith(returning(diner{}))), `"name":{"type":"string"}`, `"enum":["vegan","halal"]`, `"format":"email"`)
	apptest.Start(t, appWith(returning(diner{Name: "A", Age: new(uint8(200))})), nil).Guest().Call("get", nil)

	app, log := loggedApp()
	mcpapp.AddTool(app, returning(diner{Plus: &diner{Diet: "raw"}}))
	mustHave(t, apptest.Start(t, app, nil).Guest().Try("get", nil).Text, "on our side")
	mustHave(t, log.String(), `"outcome":"failed"`, "result.plus.diet must be one of")
}

func TestAResultThatContainsItselfFailsOnlyItsCall(t *testing.T) {
	looped := &diner{}
	looped.Plus = looped
	app, log := loggedApp()
	mcpapp.AddTool(app, returning(*looped))
	mustHave(t, apptest.Start(t, app, nil).Guest().Try("get", nil).Text, "on our side")
	mustHave(t, log.String(), "contains itself")
}

func TestAFieldInWithoutIsNeitherSentNorAccepted(t *testing.T) {
	type key struct {
		Key string `json:"key"`
	}
	type account struct {
		key
		Name string `json:"name"`
	}
	app := appWith(mcpapp.Tool[account, account]{
		Name: "open", Without: []string{"key", "of_another_tool"},
		Run: func(_ context.Context, _ *mcpapp.Call, in account) (account, error) {
			return account{key{"secret"}, in.Name}, nil
		},
	})
	client := apptest.Start(t, app, nil).Guest()
	if got := client.Call("open", apptest.Args{"name": "Al"}); got.Text != `{"name":"Al"}` || string(got.Structured) != got.Text {
		t.Errorf("got %s and %s", got.Text, got.Structured)
	}
	mustHave(t, client.Try("open", apptest.Args{"name": "Al", "key": "k"}).Text, `There is no argument "key"`)
	mustLack(t, listed(t, app), `"key"`)
}

func TestDates(t *testing.T) {
	day := mcpapp.NewDate(2028, time.February, 28)
	if next := day.AddDays(2); next != mcpapp.NewDate(2028, time.March, 1) || day.Compare(next) != -1 {
		t.Errorf("two days after %v is %v", day, next)
	}
	if lateEvening := time.Date(2028, 2, 28, 23, 0, 0, 0, time.FixedZone("", -5*3600)); mcpapp.DateOf(lateEvening) != day {
		t.Errorf("the date of %v is %v", lateEvening, mcpapp.DateOf(lateEvening))
	}
	if zero := (mcpapp.Date{}); !zero.IsZero() || zero != mcpapp.NewDate(1, 1, 1) || day.IsZero() {
		t.Errorf("the zero Date is %v", zero)
	}
	// This day had no midnight in São Paulo.
	start := mcpapp.NewDate(2018, time.November, 4).In(testenv.Must(time.LoadLocation("America/Sao_Paulo")))
	if got := fmt.Sprint(start); got != "2018-11-04 01:00:00 -0200 -02" {
		t.Errorf("the day starts at %s", got)
	}
}
