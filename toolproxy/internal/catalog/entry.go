package catalog

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/toolproxy/internal/wire"
)

// An Entry is what is known of one server.
type Entry struct {
	// These hold the JSON of each thing that the server lists.
	Definitions []string `json:"-"` // of its tools; nil if it has never listed them
	Prompts     []string `json:"-"`
	Resources   []string `json:"-"`
	Templates   []string `json:"-"` // of resources

	Instructions string            `json:"instructions,omitempty"`
	Callbacks    []string          `json:"callbacks,omitempty"` // the names of the tools that its widgets call
	Unusable     map[string]string `json:"unusable,omitempty"`  // why a tool cannot run through the proxy, by its name

	// Capabilities names what the server was told that its client supports. It may have more tools
	// for a client that supports more.
	Capabilities []string  `json:"capabilities"`
	ListedAt     time.Time `json:"-"`
	TTLMs        int64     `json:"ttl_ms,omitempty"` // how long the server said that its list stays fresh

	// Secrets masks every value in the server's entry that may be secret, and must stay out of the
	// cache. Credentials masks only those that are likely to be, since the model needs a tool's
	// definition to name settings such as a Region. Either may be nil.
	Secrets     *strings.Replacer `json:"-"`
	Credentials *strings.Replacer `json:"-"`

	// LastError is of the last start, or of a crash since. It never quotes the server.
	LastError string `json:"failure,omitempty"`
}

// lists returns the fields that hold JSON, by their keys in the cache.
func (e *Entry) lists() map[string]*[]string {
	return map[string]*[]string{"tools": &e.Definitions, "prompts": &e.Prompts, "resources": &e.Resources, "templates": &e.Templates}
}

// withoutSecrets masks the secrets. A prompt or resource that is of no use
// then, such as one whose URI holds a database's password, is known only while its server runs.
func (e Entry) withoutSecrets() Entry {
	e.Instructions = e.maskedInstructions()
	if e.Secrets != nil {
		e.Prompts = e.mask(e.Prompts, "name")
		e.Resources = e.mask(e.Resources, "uri")
		e.Templates = e.mask(e.Templates, "uriTemplate")
	}
	e.Definitions = slices.Clone(e.Definitions)
	for i, definition := range e.Definitions {
		e.Definitions[i] = e.maskTool(definition)
	}
	return e
}

func (e Entry) maskedInstructions() string {
	if e.Secrets == nil {
		return e.Instructions
	}
	return e.Secrets.Replace(e.Instructions)
}

// maskTool masks the credentials in all of a definition but its name, by which the tool is called.
func (e Entry) maskTool(definition string) string {
	if e.Credentials == nil {
		return definition
	}
	masked := wire.ReplaceStrings(definition, e.Credentials.Replace)
	if masked == definition {
		return definition
	}
	return wire.ParseObject(masked).With("name", gjson.Get(definition, "name").Str).String()
}

// InstructionsName stands in for a tool's name when a server's instructions are reviewed. No tool can have it.
const InstructionsName = ""

// MaskedTools returns what is reviewed of a server, as the cache holds it: the definitions of its
// tools by their names, and its instructions under [InstructionsName].
func (e Entry) MaskedTools(tools []*Tool) map[string]string {
	masked := make(map[string]string, len(tools))
	for _, tool := range tools {
		masked[tool.Name] = e.maskTool(tool.JSON)
	}
	if instructions := e.maskedInstructions(); instructions != "" {
		masked[InstructionsName] = wire.Object{}.With("instructions", instructions).String()
	}
	return masked
}

// mask returns the items with their secrets masked, but for those whose key would change.
func (e Entry) mask(items []string, key string) []string {
	kept := slices.Clone(items)[:0] // it stays nil for a server that has no such list
	for _, item := range items {
		masked := wire.ReplaceStrings(item, e.Secrets.Replace)
		if gjson.Get(masked, key).Raw == gjson.Get(item, key).Raw {
			kept = append(kept, masked)
		}
	}
	return kept
}

// Indexed reports whether the server's tools are known.
func (e Entry) Indexed() bool { return e.Definitions != nil }

// Expired reports whether it is time to ask the server again, since it may have been upgraded.
func (e Entry) Expired() bool {
	age := time.Since(e.ListedAt)
	return age > 24*time.Hour || e.TTLMs > 0 && age.Milliseconds() > e.TTLMs
}

// SameTools reports whether two entries have the same tools.
func (e Entry) SameTools(other Entry) bool {
	return e.Indexed() == other.Indexed() && slices.Equal(e.Definitions, other.Definitions) &&
		slices.Equal(e.Callbacks, other.Callbacks) && maps.Equal(e.Unusable, other.Unusable)
}

// Same reports whether two entries differ in no more than their age.
func (e Entry) Same(other Entry) bool {
	return e.SameTools(other) && e.Instructions == other.Instructions && e.TTLMs == other.TTLMs && e.LastError == other.LastError &&
		slices.Equal(e.Prompts, other.Prompts) && slices.Equal(e.Resources, other.Resources) &&
		slices.Equal(e.Templates, other.Templates) && slices.Equal(e.Capabilities, other.Capabilities)
}

// Tools reads the definitions, and leaves out any that has no name or repeats one.
func (e Entry) Tools(server string) []*Tool {
	tools := make([]*Tool, 0, len(e.Definitions))
	seen := map[string]bool{"": true}
	for _, definition := range e.Definitions {
		if tool := readTool(server, definition); !seen[tool.Name] {
			seen[tool.Name] = true
			tool.Callback = tool.Callback || slices.Contains(e.Callbacks, tool.Name)
			tool.Unusable = e.Unusable[tool.Name]
			tools = append(tools, tool)
		}
	}
	return tools
}
