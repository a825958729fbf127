package wire

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"
)

// drawString returns a JSON string that is full of what could be taken for its end.
func drawString(t *rapid.T) string {
	pieces := rapid.SampledFrom([]string{`\\`, `\"`, `\u0022`, `\u0061`, `\n`, `\/`, `\b`, `\u00e9`, `\ud83d\ude00`, "a", "é", "{", "}", "[", "]", ",", ":", " "})
	return `"` + strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "pieces"), "") + `"`
}

// drawContainer returns an object or an array, with any spacing. Its keys may repeat.
func drawContainer(t *rapid.T, isObject bool, depth int) string {
	spaced := func(text string) string {
		space := rapid.SampledFrom([]string{"", " ", "\t", "\r\n"})
		return space.Draw(t, "before") + text + space.Draw(t, "after")
	}
	items := make([]string, rapid.IntRange(0, depth).Draw(t, "length"))
	for i := range items {
		if isObject {
			items[i] = spaced(drawString(t)) + ":"
		}
		switch kind := rapid.SampledFrom([]string{"string", "object", "array", "null", "true", "-1.50e+3"}).Draw(t, "kind"); kind {
		case "string":
			items[i] += spaced(drawString(t))
		case "object", "array":
			items[i] += drawContainer(t, kind == "object", depth-1)
		default:
			items[i] += spaced(kind)
		}
	}
	if isObject {
		return spaced("{" + spaced(strings.Join(items, ",")) + "}")
	}
	return spaced("[" + spaced(strings.Join(items, ",")) + "]")
}

// The rules are applied to what the proxy reads, so it must read what a server will.
func TestSplittingAgreesWithTheStandardParser(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		isObject := rapid.Bool().Draw(t, "isObject")
		text := drawContainer(t, isObject, 4)

		var want []Member
		decoder := json.NewDecoder(strings.NewReader(text))
		for _, _ = decoder.Token(); decoder.More(); {
			key := json.Token("")
			if isObject {
				key, _ = decoder.Token()
			}
			var value json.RawMessage
			if err := decoder.Decode(&value); err != nil {
				t.Fatal(err)
			}
			want = append(want, Member{key.(string), string(value)})
		}

		got := append([]Member(nil), ParseObject(text)...)
		for _, element := range Elements(gjson.Parse(text)) {
			got = append(got, Member{JSON: element})
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("%s:\n%s", text, diff)
		}
		for end := range text {
			if cut := ParseObject(text[:end]); len(cut) > len(want) {
				t.Fatalf("%s has the members %v", text[:end], cut)
			}
		}
	})
}
