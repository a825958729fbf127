package fleetfile_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
)

const clean = `{"unicorns": [
  {"unicorn_id": "uc-7", "name": "Étoile", "type": "Fée", "description": "Naïve.", "hourly_rate": 19.99}
]}`

func edit(from, to string) string { return strings.Replace(clean, from, to, 1) }

// read returns a file's entries as they would go into an empty store.
func read(file string) (entries []rental.Entry, err error) {
	updates, err := fleetfile.Read(strings.NewReader(file))
	if err != nil {
		return nil, err
	}
	for _, update := range updates {
		entries = append(entries, update.Entry)
	}
	return entries, rental.CheckUpdates(updates)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := []rental.Entry{{ID: "uc-7", Name: "Étoile", Type: "Fée", Description: "Naïve.", HourlyRate: 19_99}}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, file := range map[string]string{
		"clean":              clean,
		"byte-order mark":    "\ufeff" + clean,
		"UTF-16":             utf16,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"comments":           "// ours\n" + edit(`"name"`, `/* new */ "name"`) + " // the end",
		"CR, and comments":   strings.ReplaceAll("// ours\n"+edit("99}", "99}, // new"), "\n", "\r"),
		"trailing commas":    edit("99}\n]", "99,},\n],"),
		"decomposed accents": norm.NFD.String(clean),
		"escapes":            edit("É", `\u00c9`),
		"stray spaces":       edit(`"Fée"`, `" Fée "`),
		"a schema":           edit(`{"unicorns"`, `{"$schema": "fleet.schema.json", "unicorns"`),
		"pasted invisibles":  edit("Étoile", "\u200eÉto\u00adile\u200b"),
		"a quoted rate":      edit("19.99", `"19.990"`),
		"nulls":              edit("99}", `99, "image": null, "retired": null}`),
	} {
		got, err := read(file)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	windows, _ := charmap.Windows1252.NewEncoder().String(clean)
	second := func(id, name string) string {
		return edit("99}", fmt.Sprintf(`99}, {"unicorn_id": %q, "name": %q, "type": "T", "description": "D", "hourly_rate": 1}`, id, name))
	}
	const entry = `unicorn 1 ("uc-7"): `
	for file, want := range map[string]string{
		"":                               "the file is empty",
		"// nothing yet\n":               "the file is empty",
		"unicorn_id,name\nuc-7,Clover\n": "looks like CSV",
		"\"unicorn_id\";\"name\"\n":      "looks like CSV",
		strings.Repeat("[", 3<<20):       "nested far too deeply",
		clean[:40]:                       "line 2, column",
		strings.ReplaceAll(clean+clean, "\n", "\r"):   "line 3, column 3",
		strings.ReplaceAll(clean+clean, "\n", "\r\n"): "line 3, column 3",
		clean + clean:            "line 3, column 3",
		edit(`"name"`, "“name”"): `line 2, column 26: '“' cannot stand here`,
		edit("19.99", "\x1b[2J"+strings.Repeat("x", 1<<20)):         "line 2, column",
		edit(`"name"`, `"\u001b[2J`+strings.Repeat("x", 1<<20)+`"`): `"\x1b[2Jxxx`,
		edit("uc-7", `\u009b`+strings.Repeat("x", 1000)):            "unicorn_id is longer than",
		edit("Naïve", strings.Repeat("x", 1<<20)):                   entry + "description is far too long",
		edit("unicorns", "Unicorns"):                                `has the key "Unicorns"`,
		edit("\n]}", `], "unicorns": []}`):                          `"unicorns" is given twice`,
		`{"unicorns": null}`:                                        "has no list of unicorns",
		edit("Étoile", `\u200d`):                                    entry + "name has only invisible characters",
		second("uc-8", "Ét\u043eile"):                               "or looks the same",
		edit(`"Fée",`, `"Fée"`):                                     "line 2, column",
		"[]":                                                        `must hold {"unicorns": [...]}`,
		edit("unicorns", "unicorn"):                                 `must hold only {"unicorns": [...]}`,
		`{"unicorns": [7]}`:                                         "unicorn 1: the entry must be an object",
		windows:                                                     entry + "name has a damaged character: save the file as UTF-8",
		edit(`"name"`, `"Name"`):                                    entry + `"Name" is not a field`,
		edit(`"type": "Fée", `, ""):                                 entry + "type is missing",
		edit(`, "hourly_rate": 19.99`, ""):                          entry + "hourly_rate is missing",
		edit(`"Fée"`, `"A", "type": "B"`):                           entry + "type is given twice",
		edit(`"Étoile"`, `["Étoile"]`):                              entry + "name must be text",
		edit("Étoile", `a\nb`):                                      entry + "name has a line break",
		edit("Naïve", `\u001b[2J`):                                  entry + "description has a control character",
		edit("Fée", strings.Repeat("x", 65)):                        entry + "type is longer than 64 bytes",
		edit("19.99", "19.999"):                                     entry + "hourly_rate must be a number of dollars",
		edit("19.99", `"19,99"`):                                    entry + "hourly_rate must be a number of dollars",
		edit("19.99", `"NaN"`):                                      entry + "hourly_rate must be a number of dollars",
		edit("19.99", "-5"):                                         entry + "hourly_rate is missing, or not from $0.01",
		edit("19.99", "1e30"):                                       entry + "hourly_rate is missing, or not from $0.01",
		edit("99}", `99, "retired": "no"}`):                         entry + "retired must be true or false",
		edit("99}", `99, "image": "../x.svg"}`):                     entry + "image must be the name of a file",
		second("UC-7", "Other"):                                     `unicorn 2 ("UC-7"): unicorn_id is already the id or name of unicorn 1`,
		second("uc-8", "ÉTOILE"):                                    `unicorn 2 ("uc-8"): name is already the id or name of unicorn 1`,
		`{"unicorns": [` + strings.Repeat("{},", rental.MaxEntries+1) + "]}": "the limit is 100000",
	} {
		_, err := read(file)
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 400 || strings.ContainsFunc(err.Error(), isControl) {
			t.Errorf("%.200q\n got %.500q\nwant %s", file, err, want)
		}
	}
}

func isControl(r rune) bool { return r != '\n' && !strconv.IsGraphic(r) }

func TestOneRefusalCoversEveryBadEntry(t *testing.T) {
	_, err := read(`{"unicorns": [
		{"unicorn_id": "a", "name": "A", "type": 7, "description": "D", "hourly_rate": "free"},
		{"unicorn_id": "b", "name": "B", "type": "T", "description": "D", "hourly_rate": 1},
		{"unicorn_id": "c", "name": "b", "hourly_rate": 1},
	]}`)
	want := `unicorn 1 ("a"): type must be text, in quotes; hourly_rate must be a number of dollars with at most two decimals, such as 75 or 99.50
unicorn 3 ("c"): type is missing or empty; description is missing or empty; no unicorn has this id yet; name is already the id or name of unicorn 2, or looks the same`
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
