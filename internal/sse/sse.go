// Package sse reads server-sent events: https://html.spec.whatwg.org/multipage/server-sent-events.html.
package sse

import (
	"bufio"
	"bytes"
	"io"
	"iter"
	"strconv"
	"time"
)

// A Position is what a client needs to open a stream again after it has ended.
type Position struct {
	LastID string        // of the last whole event that had one
	Retry  time.Duration // how long to wait first, if the server has said
}

// Events yields the data of each event in a stream. It skips comments, and ignores the events'
// names. A read error ends the sequence, and so does an event of more than maxBytes, with
// [bufio.ErrTooLong].
func Events(stream io.Reader, maxBytes int) iter.Seq2[[]byte, error] {
	return new(Position).Events(stream, maxBytes)
}

// Events is like the function [Events], and keeps p up to date.
func (p *Position) Events(stream io.Reader, maxBytes int) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		lines := bufio.NewScanner(stream)
		lines.Buffer(nil, maxBytes+len("data: \r\n"))
		lines.Split(scanLines())
		var data []byte
		id := p.LastID
		for lines.Scan() {
			line := bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")) // a stream may start with a byte order mark
			field, value, _ := bytes.Cut(line, []byte(":"))
			value = bytes.TrimPrefix(value, []byte(" "))
			switch string(field) {
			case "data":
				if len(data)+len(value) > maxBytes {
					yield(nil, bufio.ErrTooLong)
					return
				}
				data = append(append(data, value...), '\n')
			case "id":
				id = string(value)
			case "retry":
				if milliseconds, err := strconv.ParseUint(string(value), 10, 32); err == nil {
					p.Retry = time.Duration(milliseconds) * time.Millisecond
				}
			}
			if len(line) > 0 {
				continue
			}
			// An empty line ends the event.
			p.LastID = id
			if data != nil && !yield(data[:len(data)-1], nil) {
				return
			}
			data = nil
		}
		if err := lines.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// scanLines returns a [bufio.SplitFunc] for lines that end with LF, CR or CRLF. It does not search
// the start of an unfinished line again after each read, which would take quadratic time.
func scanLines() bufio.SplitFunc {
	searched, afterCR := 0, false
	return func(data []byte, _ bool) (advance int, line []byte, err error) {
		start := 0
		if afterCR && bytes.HasPrefix(data, []byte("\n")) { // the rest of the last line's CRLF
			start = 1
		}
		searched = max(searched, start)
		length := indexLineEnd(data[searched:])
		if length < 0 {
			searched = len(data)
			return 0, nil, nil
		}
		end := searched + length
		searched, afterCR = 0, data[end] == '\r'
		return end + 1, data[start:end], nil
	}
}

// indexLineEnd is bytes.IndexAny for CR and LF, which would be many times slower on a long line.
func indexLineEnd(data []byte) int {
	line, _, _ := bytes.Cut(data, []byte("\n"))
	if line, _, _ = bytes.Cut(line, []byte("\r")); len(line) < len(data) {
		return len(line)
	}
	return -1
}
