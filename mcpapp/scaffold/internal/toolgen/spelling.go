package toolgen

import (
	"bytes"
	"sync"

	"github.com/golangci/misspell"
)

var spellChecker = sync.OnceValue(misspell.New)

// suppressMisspell tells golangci-lint that a file's misspellings are the document's. They cannot be
// corrected, as one may be the name of a field or one of its values.
func suppressMisspell(source []byte) []byte {
	if _, mistakes := spellChecker().Replace(string(source)); len(mistakes) == 0 {
		return source
	}
	const clause = "package tools\n"
	directive := "//nolint:misspell // The words are the document's.\n"
	if !bytes.HasPrefix(source, []byte(clause)) {
		directive = "//\n" + directive // gofmt keeps a directive apart from the package's comment
	}
	return bytes.Replace(source, []byte(clause), []byte(directive+clause), 1)
}
