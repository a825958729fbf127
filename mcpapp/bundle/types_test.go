package bundle_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"example.com/unicornrentals/internal/testkit/testenv"
	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/apptest"
	"example.com/unicornrentals/mcpapp/bundle"
)

type (
	question struct {
		Size  string `json:"size" enum:"small,large" jsonschema:"Ends a comment: */ oops"`
		Limit int    `json:"the-limit,omitempty"`
	}
	folder struct {
		Name    string           `json:"name"`
		Sizes   map[string][]int `json:"sizes"`
		Folders []folder         `json:"folders"`
	}
)

// Each line of this widget from the fifth on has one mistake.
const typedWidget = `import { callTool, h, start } from "mcpapp/bridge"; import "mcpapp/bridge/react";
const { data } = await callTool("list-folder", { size: "small", "the-limit": 2 }); await callTool("ping");
const first: number | undefined = data?.sizes.any?.[0]; await callTool<{ own: 1 }>("any_other", { a: 1 });
start<{ name: string }>({ view: ({ name }) => h("p", {}, name, first) });
await callTool("list-folders", { size: "small" });
await callTool("list-folder", { size: "medium" });
await callTool("list-folder", { size: "small", limit: 2 });
await callTool("list-folder");
await callTool("ping", { loud: true });
data?.title;
data?.folders[0]?.folders[0]?.title;
`

func TestTSCChecksEachCallInAModuleWithNoPackages(t *testing.T) {
	app := mcpapp.New("files", nil)
	mcpapp.AddTool(app, mcpapp.Tool[question, folder]{
		Name: "list-folder", Description: "Lists.",
		Run: func(context.Context, *mcpapp.Call, question) (folder, error) { return folder{}, nil },
	})
	mcpapp.AddTool(app, mcpapp.Tool[struct{}, string]{
		Name: "ping", Description: "Answers.",
		Run: func(context.Context, *mcpapp.Call, struct{}) (string, error) { return "", nil },
	})
	dir, url := newWidgets(t), apptest.Start(t, app, nil).URL
	write(t, dir, "say-hello/main.ts", typedWidget)
	write(t, dir, "tools.d.ts", "")
	if bundle.CheckTypes(t.Context(), dir, url) == nil {
		t.Error("an empty tools.d.ts passed")
	}
	if err := errors.Join(bundle.WriteProject(dir), bundle.WriteTypes(t.Context(), dir, url), bundle.CheckTypes(t.Context(), dir, url)); err != nil {
		t.Fatal(err)
	}

	tsc := exec.Command(testenv.Tool(t, "tsc"), "--pretty", "false")
	tsc.Dir = dir
	output, _ := tsc.CombinedOutput()
	faults := regexp.MustCompile(`(?m)^[^ (]+\(\d+`).FindAllString(string(output), -1)
	var want []string
	for line := 5; line <= 11; line++ {
		want = append(want, fmt.Sprintf("say-hello/main.ts(%d", line))
	}
	if !slices.Equal(faults, want) {
		t.Errorf("tsc says:\n%s", output)
	}
}

func TestAProjectThatFindsTheBridgeElsewhereIsLeftAlone(t *testing.T) {
	top := t.TempDir()
	dir := filepath.Join(top, "widgets")
	config := []byte(`{"compilerOptions": {"paths": {"mcpapp/bridge": ["./framework/index.ts"]}}}`)
	if err := errors.Join(os.CopyFS(dir, os.DirFS("testdata")), os.WriteFile(filepath.Join(top, "tsconfig.json"), config, 0o600), bundle.WriteProject(dir)); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the folder now has %v, want only its widget", entries)
	}
}
