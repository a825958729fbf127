// Package plainjson writes JSON for a model to read. Such JSON is never put in a page, so it needs
// none of the escapes that make HTML, XML and addresses hard to read.
package plainjson

import (
	"bytes"
	"encoding/json"
)

// Marshal is [json.Marshal], except that it leaves <, > and & as they are.
func Marshal(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(text.Bytes(), []byte("\n")), err
}
