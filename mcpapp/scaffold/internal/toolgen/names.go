package toolgen

import (
	"cmp"
	"go/build"
	"go/token"
	"go/types"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"example.com/unicornrentals/mcpapp/scaffold/internal/openapi"
)

// wordStarts finds where one word ends and the next begins with no mark between them.
var wordStarts = []*regexp.Regexp{
	regexp.MustCompile(`([a-z0-9])([A-Z])`),
	regexp.MustCompile(`([A-Z])([A-Z](?:[a-rt-z]|s[a-z]))`),
}

// words splits a name into words of lower-case ASCII. A letter loses its accent.
func words(name string) []string {
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case r == '_' || r > unicode.MaxASCII:
			return ' '
		}
		return r
	}, norm.NFD.String(name))
	for _, start := range wordStarts {
		name = start.ReplaceAllString(name, "$1 $2")
	}
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// initialisms are the words that Go writes in capitals: https://go.dev/wiki/CodeReviewComments#initialisms.
var initialisms = strings.Fields(`acl amqp api ascii cpu css db dns eof gid guid html http https id ip json lhs qps ram rhs
	rpc rtp sip sla smtp sql ssh tcp tls ts ttl udp ui uid uri url utf8 uuid vm xml xmpp xsrf xss`)

// exportedName returns a Go name such as PetID.
func exportedName(name string) string {
	var goName strings.Builder
	for _, word := range words(name) {
		switch singular := strings.TrimSuffix(word, "s"); {
		case slices.Contains(initialisms, word):
			goName.WriteString(strings.ToUpper(word))
		case slices.Contains(initialisms, singular):
			goName.WriteString(strings.ToUpper(singular) + "s")
		default:
			goName.WriteString(capitalize(word))
		}
	}
	if !token.IsExported(goName.String()) {
		return "N" + goName.String()
	}
	return goName.String()
}

// unexportedName returns a Go name such as petID.
func unexportedName(name string) string {
	parts := words(name)
	if len(parts) == 0 || unicode.IsDigit(rune(parts[0][0])) {
		return "n" + strings.TrimPrefix(exportedName(name), "N")
	}
	return parts[0] + exportedName(name)[len(parts[0]):]
}

func capitalize(text string) string {
	for i, first := range text {
		return string(unicode.ToUpper(first)) + text[i+len(string(first)):]
	}
	return ""
}

// A nameSet hands out names that differ from each other.
type nameSet map[string]bool

func newNameSet(reserved ...string) nameSet {
	names := nameSet{}
	for _, name := range reserved {
		names[name] = true
	}
	return names
}

// take returns the first of the wishes that is free, or else the last with a number added.
func (names nameSet) take(wishes ...string) string {
	name := wishes[0]
	for i := 1; names[name]; i++ {
		if i < len(wishes) {
			name = wishes[i]
		} else {
			name = wishes[len(wishes)-1] + strconv.Itoa(i-len(wishes)+2)
		}
	}
	names[name] = true
	return name
}

// takeLocal is take for an unexported name, which must not hide one of Go's own.
func (names nameSet) takeLocal(name, suffix string) string {
	if token.IsKeyword(name) || types.Universe.Lookup(name) != nil {
		return names.take(name + suffix)
	}
	return names.take(name, name+suffix)
}

// toolNames names every operation, chosen or not, so that a tool's name does not depend on the choice.
func toolNames(operations []*openapi.Operation, maxLength int) map[*openapi.Operation]string {
	names, taken := map[*openapi.Operation]string{}, nameSet{}
	for _, op := range operations {
		parts := nameWords(op)
		name := shorten(parts, maxLength)
		for i := 2; taken[name]; i++ {
			number := "_" + strconv.Itoa(i)
			name = shorten(parts, maxLength-len(number)) + number
		}
		names[op], taken[name] = name, true
	}
	return names
}

// nameWords returns the words of an operationId, or else of the method and the path.
func nameWords(op *openapi.Operation) []string {
	if parts := words(op.ID); len(parts) > 0 {
		return parts
	}
	return words(op.String())
}

// shorten joins words in snake case. If that is too long it drops words from the middle, as the
// first usually says what is done and the last to what.
func shorten(parts []string, maxLength int) string {
	parts = slices.Clone(parts)
	for len(strings.Join(parts, "_")) > maxLength && len(parts) > 2 {
		parts = slices.Delete(parts, len(parts)/2, len(parts)/2+1)
	}
	name := cmp.Or(strings.Join(parts, "_"), "operation")
	return name[:min(len(name), maxLength)]
}

// fileName returns a name that Go builds on every system, which get_test.go and list_windows.go are not.
func fileName(tool string, taken nameSet) string {
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader("package tools")), nil
	}}
	isBuilt, _ := nowhere.MatchFile("", tool+".go")
	if !isBuilt || strings.HasSuffix(tool, "_test") {
		return taken.take(tool+"_tool") + ".go"
	}
	return taken.take(tool, tool+"_tool") + ".go"
}

var barredInArgument = regexp.MustCompile(`[^A-Za-z0-9_.-]+`)

// argumentName returns a name that hosts accept. filter[name] becomes filter_name, and $top becomes top.
func argumentName(name string) string {
	const maxLength = 56 // hosts take 64, and a clash adds to it
	if barredInArgument.MatchString(name) || name == "-" {
		name = strings.Trim(barredInArgument.ReplaceAllString(name, "_"), "_-")
	}
	return cmp.Or(name[:min(len(name), maxLength)], "value")
}
