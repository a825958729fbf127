package main

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/internal/testkit/testenv"
)

// waveWindow is how long a request waits for others that were sent beside it.
const waveWindow = 150 * time.Millisecond

// A meter is a proxy in front of DynamoDB that counts requests. It holds back answers and
// releases them in waves. Requests that were sent in parallel fall in one wave, so the number of
// waves is the number of round trips that the caller waited for.
type meter struct {
	url string

	mu   sync.Mutex
	bill *bill           // nil unless counting
	wave *sync.WaitGroup // nil unless one is open
}

type bill struct {
	requests, inSequence, itemsRead, readUnits, writeUnits float64
	err                                                    error
}

func newMeter(t testing.TB, endpoint string) *meter {
	m, proxy := &meter{}, testenv.Proxy(endpoint)
	m.url = listen(t, func(w http.ResponseWriter, r *http.Request) {
		b, wave := m.join()
		if b == nil {
			proxy.ServeHTTP(w, r)
			return
		}
		var request bytes.Buffer
		r.Body = io.NopCloser(io.TeeReader(r.Body, &request))
		reply := httptest.NewRecorder()
		proxy.ServeHTTP(reply, r)

		found := reply.Body.Bytes()
		if gjson.GetBytes(request.Bytes(), "FilterExpression").Exists() {
			found = unfilteredReply(proxy, r, request.Bytes())
		}
		read, write, err := capacity(r.Header.Get("X-Amz-Target"), request.Bytes(), found)
		m.mu.Lock()
		b.requests++
		b.itemsRead += countItems(found)
		b.readUnits += read
		b.writeUnits += write
		b.err = errors.Join(b.err, err)
		m.mu.Unlock()
		wave.Done()
		wave.Wait()
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w)
	})
	return m
}

// unfilteredReply repeats a query with a filter that every item passes. DynamoDB charges for the
// items that it reads, and not only for those that it returns.
func unfilteredReply(dynamoDB http.Handler, r *http.Request, query []byte) []byte {
	const filter = `"FilterExpression":"`
	query = bytes.Replace(query, []byte(filter), []byte(filter+"attribute_exists(pk) OR "), 1)
	again, reply := r.Clone(r.Context()), httptest.NewRecorder()
	again.Body, again.ContentLength = io.NopCloser(bytes.NewReader(query)), int64(len(query))
	dynamoDB.ServeHTTP(reply, again)
	return reply.Body.Bytes()
}

func countItems(reply []byte) float64 {
	if gjson.GetBytes(reply, "Item").Exists() {
		return 1
	}
	return gjson.GetBytes(reply, "Items.#").Float()
}

func (m *meter) join() (*bill, *sync.WaitGroup) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bill == nil {
		return nil, nil
	}
	if m.wave == nil {
		m.bill.inSequence++
		m.wave = &sync.WaitGroup{}
		m.wave.Go(func() {
			time.Sleep(waveWindow)
			m.mu.Lock()
			defer m.mu.Unlock()
			m.wave = nil
		})
	}
	m.wave.Add(1)
	return m.bill, m.wave
}

func (m *meter) count(t testing.TB, job func()) bill {
	var b bill
	m.chargeTo(&b)
	job()
	m.chargeTo(nil)
	check(t, b.err)
	return b
}

func (m *meter) chargeTo(b *bill) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.bill = b
}
