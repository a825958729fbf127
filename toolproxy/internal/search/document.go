package search

import (
	"strings"

	"example.com/unicornrentals/toolproxy/internal/wire"
)

// A Document is what is known of one tool.
type Document struct {
	Server, Name, Title, Description string
	InputSchema                      string // valid JSON, or ""
}

// The fields of a document. The summary is the first sentence of its description, and the details are the rest.
const (
	name = iota
	server
	summary
	details
	parameters
	fieldCount
)

var fieldWeights = [fieldCount]float32{name: 6, server: 4, summary: 2, details: 1, parameters: 0.2}

// eachText calls read with each piece of the document's text, and the field that it belongs to.
func (d Document) eachText(read func(field int, text string)) {
	description := strings.TrimSpace(d.Description)
	end := len(description)
	for _, stop := range []string{". ", ".\n", ".\r", "\n\n", "\n\r", "。"} {
		if i := strings.Index(description[:end], stop); i >= 0 {
			end = i
		}
	}

	read(name, d.Name)
	read(name, d.Title)
	read(server, d.Server)
	read(summary, description[:end])
	read(details, description[end:])
	readSchema(wire.NewCursor(d.InputSchema), 0, func(text string) { read(parameters, text) })
}

// maxSchemaDepth bounds the stack that a schema can take.
const maxSchemaDepth = 32

// readSchema calls read with the parts of a JSON Schema that tell what a tool is about.
func readSchema(schema *wire.Cursor, depth int, read func(text string)) {
	if depth > maxSchemaDepth {
		schema.Next()
		return
	}
	for range schema.Each('{') {
		switch keyword := wire.Text(schema.Next()); keyword {
		case "description":
			read(wire.Text(schema.Next()))
		case "enum":
			for range schema.Each('[') {
				read(wire.Text(schema.Next()))
			}
		case "items":
			readSchema(schema, depth+1, read)
		case "anyOf", "oneOf", "allOf":
			for range schema.Each('[') {
				readSchema(schema, depth+1, read)
			}
		case "properties", "definitions", "$defs":
			for range schema.Each('{') {
				read(wire.Text(schema.Next()))
				readSchema(schema, depth+1, read)
			}
		default:
			schema.Next()
		}
	}
}
