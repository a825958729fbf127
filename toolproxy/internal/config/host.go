package config

import (
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A host is what must be known of the program that an entry was written for. Little is, because a
// key means the same in every host that has it.
type host struct {
	// values rewrites the variables of a value under "env" or "headers" into the syntax of
	// [Variable]. texts does so for the command, its arguments, its folder and the URL.
	values, texts func(string) string
	timeoutUnit   time.Duration // of the key "timeout"; zero if it is unknown
	bracesAreText bool          // ${NAME} is not a variable
}

var (
	// anyHost reads what Claude, Cline, Cursor, Kiro, VS Code and Windsurf write, and the files of
	// Gemini and Copilot that look no different.
	anyHost  = &host{values: expandLoneName, texts: unchanged}
	codex    = &host{values: literally, texts: literally, bracesAreText: true}
	copilot  = &host{values: requireBareNames, texts: unchanged, timeoutUnit: time.Millisecond}
	gemini   = &host{values: geminiValues(runtime.GOOS), texts: expandBareNames, timeoutUnit: time.Millisecond}
	opencode = &host{values: fromOpencode, texts: fromOpencode, bracesAreText: true, timeoutUnit: time.Millisecond}
	zed      = &host{values: literally, texts: literally, bracesAreText: true, timeoutUnit: time.Second}
)

// hostOf tells an entry's host from where it is listed, and from keys that only one host has.
func (f *file) hostOf(list, entry node) *host {
	switch {
	case list.path == "mcp_servers":
		return codex
	case list.path == "context_servers":
		return zed
	case list.path == "mcp":
		return opencode
	case list.path == "mcp.servers" && slices.Contains([]string{"local", "remote"}, entry.value.Get("type").Str):
		return opencode // its second version; VS Code has the same list, with other types
	case list.path != "mcpServers":
		return anyHost
	case entry.value.Get("tools").IsArray():
		return copilot
	case f.isGeminis:
		return gemini
	default:
		return anyHost
	}
}

// looksLikeGeminis reports whether anything marks a file as Gemini's settings.json.
func looksLikeGeminis(path string, root node) bool {
	return filepath.Base(filepath.Dir(path)) == ".gemini" || root.has(
		"mcp.allowed", "mcp.excluded", "tools.exclude", "security.auth", "context.fileName", "selectedAuthType",
		"mcpServers.*.httpUrl", "mcpServers.*.trust", "mcpServers.*.includeTools", "mcpServers.*.excludeTools")
}

func unchanged(text string) string { return text }

// literally keeps anything in text from being read as a variable.
func literally(text string) string { return strings.ReplaceAll(text, "$", "${$}") }

// bareName matches $NAME. It matches ${...} too, so that a $ inside that is passed over.
var bareName = regexp.MustCompile(`\$\{[^}]*\}|\$[A-Za-z_]\w*`)

func replaceBareNames(text string, replacement func(name string) string) string {
	return bareName.ReplaceAllStringFunc(text, func(reference string) string {
		if strings.HasPrefix(reference, "${") {
			return reference
		}
		return replacement(reference[1:])
	})
}

// requireBareNames makes $NAME mean ${NAME}.
func requireBareNames(text string) string {
	return replaceBareNames(text, func(name string) string { return "${" + name + "}" })
}

var windowsName = regexp.MustCompile(`%([A-Za-z_]\w*)%`)

// geminiValues makes $NAME mean ${NAME}, and on Windows %NAME% too.
func geminiValues(system string) func(string) string {
	if system != "windows" {
		return requireBareNames
	}
	return func(text string) string { return requireBareNames(windowsName.ReplaceAllString(text, "$${$1}")) }
}

// expandBareNames makes $NAME mean the variable if that is set, and itself if not.
func expandBareNames(text string) string {
	return replaceBareNames(text, func(name string) string { return "${" + name + ":-$" + name + "}" })
}

var loneName = regexp.MustCompile(`^(Bearer )?\$[A-Z_][A-Z0-9_]*$`)

// expandLoneName is for a file that may or may not be Gemini's. A value that is only $NAME was
// meant as a variable in any host, but a $ within a value may be part of a password.
func expandLoneName(text string) string {
	if loneName.MatchString(text) {
		return expandBareNames(text)
	}
	return text
}

var opencodeVariable = regexp.MustCompile(`\{(env|file):[^}]+\}`)

// fromOpencode reads {env:NAME}, which is empty if it is not set, and {file:path}.
func fromOpencode(text string) string {
	return opencodeVariable.ReplaceAllStringFunc(literally(text), func(reference string) string {
		if strings.HasPrefix(reference, "{env:") {
			return "$" + strings.TrimSuffix(reference, "}") + ":-}"
		}
		return "$" + reference
	})
}
