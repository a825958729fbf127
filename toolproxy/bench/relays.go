package main

import (
	"fmt"

	"example.com/unicornrentals/toolproxy/internal/proxytest"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

// relays times the other large requests that pass through toolproxy, with the stub's own time. Each
// takes a path of its own, on which a cost could grow faster than the request.
func (b *bench) relays() error {
	const listed, progressReports, eachRound = 5000, 1000, 5
	items := make([]string, listed)
	for i := range items {
		items[i] = fmt.Sprintf(`{"name":"note-%[1]d","uri":"notes://%[1]d","description":"One of many.","mimeType":"text/plain"}`, i+1)
	}
	s, err := b.newSetup(echoCatalog, proxytest.Stub{Lists: map[string]string{
		"resources/list": `{"resources":` + wire.Array(items) + `}`,
		"resources/read": fmt.Sprintf(`{"contents":[{"uri":"notes://%d","text":"%s"}]}`, listed, megabyte),
	}})
	if err != nil {
		return err
	}
	p, err := s.toolproxy("serve")
	if err != nil {
		return err
	}
	defer p.Close()

	steps := []step{
		{"A call with a question, whose answer has 1 MB", func() error { return p.answerQuestion(megabyte) }},
		{"Reading 1 MB, from the last of 5,000 resources", func() error { return p.readMegabyte(fmt.Sprint("notes://", listed)) }},
		{"A call with 1,000 reports of progress", func() error { return p.followProgress(progressReports) }},
	}
	times, err := b.takeTurns(eachRound, steps)
	for i := range times {
		b.addTimes(steps[i].name, 0, times[i])
	}
	return err
}

func (p *proxy) readMegabyte(uri string) error {
	result, err := ask(p, "resources/read", `{"uri":"`+uri+`"}`)
	if err == nil && len(result.Raw) < len(megabyte) {
		err = fmt.Errorf("the answer was %.200s", result.Raw)
	}
	return err
}

// answerQuestion makes a call in which the stub asks a question, and answers that as a modern host does.
func (p *proxy) answerQuestion(text string) error {
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + wire.ModernVersion + `",` +
		`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{}}}`
	const question = `{"method":"elicitation/create","params":{"message":"Which?","requestedSchema":{"type":"object","properties":{}}}}`
	params := meta + `,"name":"call_tool","arguments":{"name":"stub/echo","arguments":{"text":"","do":"ask","with":` + question + `}}`
	asked, err := ask(p, "tools/call", "{"+params+"}")
	if err != nil {
		return err
	}
	key := asked.Get("inputRequests.@keys.0").Raw
	params += `,"requestState":` + asked.Get("requestState").Raw + `,"inputResponses":{` + key + `:{"action":"accept","content":{"text":"` + text + `"}}}`
	result, err := ask(p, "tools/call", "{"+params+"}")
	if err == nil && result.Get("structuredContent.result.content.text").Str != text {
		err = fmt.Errorf("the answer came back as %.200s", result.Raw)
	}
	return err
}

func (p *proxy) followProgress(reports int) error {
	const params = `{"_meta":{"progressToken":1},"name":"call_tool","arguments":{"name":"stub/echo","arguments":{"text":"","do":"progress","with":%d}}}`
	_, err := ask(p, "tools/call", fmt.Sprintf(params, reports))
	if err == nil && len(p.Notifications) < reports {
		err = fmt.Errorf("only %d of %d reports arrived", len(p.Notifications), reports)
	}
	return err
}
