package openapi

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestAReferenceStaysInTheDocumentsProject(t *testing.T) {
	for name, c := range map[string]struct{ marker, ref, linkTo, refusal string }{
		"below the document":       {ref: "parts/a.yaml"},
		"in its repository":        {marker: "team/.git", ref: "../common/a.yaml"},
		"in its module":            {marker: "team/go.mod", ref: "../common/a.yaml"},
		"by a link inside":         {marker: "team/.git", ref: "link.yaml", linkTo: "../common/a.yaml"},
		"above it, in no project":  {ref: "../common/a.yaml", refusal: "leads out of"},
		"above its repository":     {marker: "team/.git", ref: "../../a.yaml", refusal: "leads out of"},
		"in a home that is in Git": {marker: ".git", ref: "../../a.yaml", refusal: "leads out of"},
		"by escaped dots":          {ref: "%2e%2e/a.yaml", linkTo: "../a.yaml", refusal: "leads out of"},
		"by a link that leads out": {marker: "team/.git", ref: "link.yaml", linkTo: "../../a.yaml", refusal: "leads out of"},
		"Go that reads as YAML":    {ref: "parts/a_test.go", refusal: "must name a .json"},
		"hidden, below it":         {ref: ".keys/a.yaml", refusal: "a hidden file"},
		"hidden, above it":         {marker: "team/.git", ref: "../.keys/a.yaml", refusal: "a hidden file"},
	} {
		home := t.TempDir()
		t.Setenv("HOME", home)
		write := func(name, text string) string {
			path := filepath.Join(home, name)
			if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
				t.Fatal(err)
			}
			return path
		}
		write(cmp.Or(c.marker, "unmarked"), "")
		path := write("team/docs/api.yaml", fmt.Sprintf("openapi: 3.0.0\npaths: {/: {get: {parameters: [$ref: %q]}}}", c.ref))
		write("team/docs/"+cmp.Or(c.linkTo, c.ref), "{name: a, in: query}")
		if c.linkTo != "" {
			if err := os.Symlink(c.linkTo, filepath.Join(home, "team/docs/link.yaml")); err != nil {
				t.Fatal(err)
			}
		}
		document := testenv.Must(Open(path))

		_, err := document.Operations[0].Signature()
		isCopied := len(document.Files()) > 1
		if c.refusal == "" && (err != nil || !isCopied) {
			t.Errorf("%s: got %v; copied: %t", name, err, isCopied)
		}
		if c.refusal != "" && (!strings.Contains(fmt.Sprint(err), c.refusal) || isCopied) {
			t.Errorf("%s: got %v, want %q; copied: %t", name, err, c.refusal, isCopied)
		}
	}
}

func TestAReferenceReachesOnlyOpenAPI(t *testing.T) {
	for text, isOpenAPI := range map[string]bool{
		`{type: string, default: a, x-note: b}`:                                      true,
		`{description: Not found, x-note: a}`:                                        true,
		`{required: true, content: {text/plain: {schema: {enum: [a]}, example: a}}}`: true,
		`{Pet: {allOf: [required: [a], properties: {a: {type: "null"}}]}, Any: {}}`:  true,
		`{openapi: 3.0.0, info: {title: a}, servers: [url: /v1]}`:                    true,
		`{Gone: {description: a, content: {application/json: {example: {id: 1}}}}}`:  true,
		`&tree {type: array, items: *tree}`:                                          true,
		`{}`:                                                                         true,

		`hunter2`:             false,
		`[hunter2]`:           false,
		`{password: hunter2}`: false,
		`{default: hunter2}`:  false,
		`{name: hunter2, description: The password}`:      false,
		`{parameters: {password: hunter2}}`:               false,
		`{headers: {x-api-key: hunter2}}`:                 false,
		`{type: service_account, private_key: hunter2}`:   false,
		`{password: {type: string, value: hunter2}}`:      false,
		`{Pet: {type: string}, key: hunter2}`:             false,
		`{description: a, content: {password: hunter2}}`:  false,
		`{auths: {hunter2: {}}}`:                          false,
		`{swagger: true, database: {password: hunter2}}`:  false,
		`{description: a, required: [password: hunter2]}`: false,
		"# password: hunter2\n{}":                         false,
		`{"password": hunter2}`:                           false,
	} {
		dir := t.TempDir()
		const main = "openapi: 3.0.0\npaths: {/: {get: {parameters: [{name: a, in: query, schema: {$ref: %s}}]}}}"
		other := map[bool]string{true: "other.json", false: "other.yaml"}[strings.HasPrefix(text, `{"`)]
		for name, content := range map[string]string{"api.yaml": fmt.Sprintf(main, other), other: text} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		document := testenv.Must(Open(filepath.Join(dir, "api.yaml")))

		_, err := document.Operations[0].Signature()
		isCopied := len(document.Files()) > 1
		if (err == nil) != isOpenAPI || isCopied != isOpenAPI || strings.Contains(fmt.Sprint(err), "hunter2") {
			t.Errorf("%s: got %v; copied: %t", text, err, isCopied)
		}
	}
}
