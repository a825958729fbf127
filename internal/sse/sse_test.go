package sse_test

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"example.com/unicornrentals/internal/sse"
)

func TestEvents(t *testing.T) {
	for stream, want := range map[string][]string{
		"event: message\nid: 1\ndata: a\n\n":           {"a"},
		": keep-alive\n\ndata:a\r\ndata:  b\r\n\r\n":   {"a\n b"},
		"data:\n\ndata: a\n\ndata: cut\n":              {"", "a"},
		"\ufeffdata: a\r\rdata: b\r\n\n":               {"a", "b"},
		"data: 12345678\r\n\r\ndata: 12345678\r\n\r\n": {"12345678", "12345678"},
		"data: 12345678\n\n":                           {"12345678"},
		"data: a\n\ndata: 1234\ndata: 5678\n\n":        {"a", "error"},
		"data: " + strings.Repeat("x", 1<<20) + "\n\n": {"error"},
	} {
		var got []string
		for data, err := range sse.Events(iotest.OneByteReader(strings.NewReader(stream)), 8) {
			if err != nil {
				data = []byte("error")
			}
			got = append(got, string(data))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%.50q: got %q, want %q", stream, got, want)
		}
	}
}

func TestPositionIsThatOfTheLastWholeEvent(t *testing.T) {
	var got sse.Position
	for _, err := range got.Events(strings.NewReader("id: 1\nretry: 250\n\nretry: soon\ndata: a\n\nid: 2\ndata: cut"), 20) {
		if err != nil {
			t.Fatal(err)
		}
	}
	if want := (sse.Position{LastID: "1", Retry: 250 * time.Millisecond}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}
