package mcpapp_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/apptest"
)

// These types are shaped as generators and libraries shape theirs, so a team cannot add to them.
type (
	// A comment checks itself, and has fields that are required but may be empty or null.
	comment struct {
		Body    string    `json:"body"`
		Rating  *int      `json:"rating" maximum:"5"`
		Mood    *mood     `json:"mood,omitempty"`
		Replies []comment `json:"replies,omitempty"`
	}
	mood string
	// A cents and a weekday each keep their form to themselves.
	cents   struct{ amount int }
	weekday struct{ time.Weekday }
)

func (c *comment) UnmarshalJSON(text []byte) error {
	type plain comment
	return json.Unmarshal(text, (*plain)(c))
}

func (m *mood) UnmarshalJSON(text []byte) error {
	if string(text) != `"glad"` {
		return errors.New("no such mood")
	}
	*m = "glad"
	return nil
}

func (c *cents) UnmarshalJSON(text []byte) error { return json.Unmarshal(text, &c.amount) }

func (c cents) MarshalJSON() ([]byte, error) { return json.Marshal(c.amount) }

func (w *weekday) UnmarshalJSON(text []byte) error {
	if string(text) != `"Monday"` {
		return errors.New("we are closed")
	}
	w.Weekday = time.Monday
	return nil
}

func (w weekday) MarshalJSON() ([]byte, error) { return json.Marshal(w.String()) }

type review struct {
	Short *comment `json:"short,omitempty"`
	Long  *comment `json:"long,omitempty" maxLength:"1000"`
	Tip   *cents   `json:"tip,omitempty"`
	Paid  *cents   `json:"paid,omitempty" minimum:"1"`
	Day   *weekday `json:"day,omitempty" enum:"Monday"`
	Price *price   `json:"price,omitempty"`
	Extra any      `json:"extra,omitempty"`
}

func TestTypesThatATeamCannotChangeAreReadWhole(t *testing.T) {
	client := apptest.Start(t, appWith(echo[review]()), nil).Guest()
	long := `{"long":{"body":"a","rating":1,"replies":[{"body":"` + strings.Repeat("x", 1000) + `","rating":1}]}}`
	for sent, want := range map[string]string{
		long:                                  long,
		`{"short":{"body":"","rating":null}}`: `{"short":{"body":"","rating":null}}`,
		`{"short":{"body":"\n","rating":"2","mood":""}}`: `{"short":{"body":"\n","rating":2}}`,
		`{"tip":"","paid":"250","day":"monday"}`:         `{"paid":250,"day":"Monday"}`,
	} {
		if got := client.Try("echo", json.RawMessage(sent)).Text; got != want {
			t.Errorf("%.100s\n got %.300s\nwant %.300s", sent, got, want)
		}
	}
}

func TestTypesThatATeamCannotChangeAreStillChecked(t *testing.T) {
	client := apptest.Start(t, appWith(echo[review]()), nil).Guest()
	body := func(length int) string { return `{"rating":1,"body":"` + strings.Repeat("x", length) + `"}` }
	for sent, want := range map[string]string{
		`{"short":` + body(201) + `}`:                    "short.body must be text of at most 200 characters.",
		`{"long":` + body(1001) + `}`:                    "long.body must be text of at most 1000 characters.",
		`{"short":{"body":"a","rating":6}}`:              "short.rating must be a whole number, at most 5.",
		`{"short":{"body":"a","rating":1,"mood":"sad"}}`: "short.mood is not valid: no such mood.",
		`{"paid":0}`:       "paid must be a number, at least 1.",
		`{"day":"Sunday"}`: `day must be one of "Monday".`,
		`{"price":{"cents":5,"Cents":12,"label":"a"}}`: `price has no field "Cents". It takes cents, label.`,
	} {
		if got := client.Try("echo", json.RawMessage(sent)); !got.IsError || got.Text != want {
			t.Errorf("%.100s\n got %.300s\nwant %s", sent, got.Text, want)
		}
	}
	apptest.Start(t, appWith(returning(review{Paid: &cents{}, Day: &weekday{}})), nil).Guest().Call("get", nil)
}

func TestAResultThatEncodesItselfMustBeAnObject(t *testing.T) {
	app, log := loggedApp()
	mcpapp.AddTool(app, returning(cents{}))
	if got := apptest.Start(t, app, nil).Guest().Try("get", nil); !got.IsError {
		t.Errorf("got %s", got.Text)
	}
	mustHave(t, log.String(), "result must be an object")
}

// A colour has an enum made of its own constants.
type colour string

func (colour) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", Enum: []any{colour("red"), colour("blue")}}
}

func TestAnEnumMayHoldATypesConstants(t *testing.T) {
	type paint struct{ Colour colour }
	client := apptest.Start(t, appWith(echo[paint]()), nil).Guest()
	mustHave(t, client.Call("echo", apptest.Args{"Colour": "Red"}).Text, `"red"`)
	mustHave(t, client.Try("echo", apptest.Args{"Colour": "pink"}).Text, `must be one of "red", "blue"`)
	apptest.Start(t, appWith(returning(paint{"blue"})), nil).Guest().Call("get", nil)
}

// A draft embeds a comment, and replaces the UnmarshalJSON that comes with it.
type draft[Extra any] struct {
	comment
	Extra  Extra `json:"extra,omitzero"`
	DryRun bool  `json:"dry_run"`
}

func (d *draft[Extra]) UnmarshalJSON(text []byte) error {
	d.DryRun = gjson.GetBytes(text, "dry_run").Bool()
	return d.comment.UnmarshalJSON(text)
}

func TestAnEmbeddedUnmarshalJSONLosesNoArgument(t *testing.T) {
	type lossy struct {
		comment
		DryRun bool `json:"dry_run"`
	}
	mustHave(t, panicOf(func() { appWith(echo[lossy]()) }), "would skip the other fields")
	mustHave(t, panicOf(func() { appWith(echo[struct{ Inner []lossy }]()) }), "would skip the other fields")

	arguments := apptest.Args{"body": "a", "rating": 1}
	apptest.Start(t, appWith(echo[struct{ comment }]()), nil).Guest().Call("echo", arguments)
	arguments["dry_run"] = true
	mustHave(t, apptest.Start(t, appWith(echo[draft[int]]()), nil).Guest().Call("echo", arguments).Text, `"dry_run":true`)
}

func TestOnlyANestedPointerIsDeclaredNullable(t *testing.T) {
	mustHave(t, listed(t, appWith(echo[comment]())),
		`"rating":{"type":"integer","maximum":5}`,
		`"rating":{"anyOf":[{"type":"integer","maximum":5},{"type":"null"}]}`)
}

func TestDeepArgumentsAreRefused(t *testing.T) {
	client := apptest.Start(t, appWith(echo[review]()), nil).Guest()
	nested := func(depth int) string {
		return `{"extra":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}`
	}
	client.Call("echo", json.RawMessage(nested(100)))
	mustHave(t, client.Try("echo", json.RawMessage(nested(101))).Text, "100 levels deep at most")
}
