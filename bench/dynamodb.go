package main

import (
	"fmt"
	"os/exec"
	"regexp"
	"testing"

	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/internal/testkit/awstest"
)

// measureDynamoDB counts what each tool and command asks of DynamoDB, with the two
// deployed programs running over the Lambda runtime emulator and moto.
func measureDynamoDB(t testing.TB, results *table) {
	const largestFleet = 300 // moto copies the table for each transaction
	for _, tool := range []string{"moto_server", "aws-lambda-rie"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Fatalf(`it needs %s: run "./test.sh true", which installs it in .tools/`, tool)
		}
	}
	moto := awstest.Moto(t)
	name, m := awstest.NewTable(t, awstest.DynamoDB(t, moto)), newMeter(t, moto)
	metered := "AWS_ENDPOINT_URL_DYNAMODB=" + m.url
	count := func(name string, job func()) {
		bill := m.count(t, job)
		results.add(name, "", "requests", bill.requests)
		results.add(name, "", "in_sequence", bill.inSequence)
		results.add(name, "", "items_read", bill.itemsRead)
		results.add(name, "", "read_units", bill.readUnits)
		results.add(name, "", "write_units", bill.writeUnits)
	}

	unicorn := native(t, "unicorn").withEnv(metered)
	fleet := func(size int) {
		for _, args := range [][]string{{"apply", fleetFile(t, size)}, {"list"}} {
			count(fmt.Sprintf("fleet_%s_%d", args[0], size), func() {
				run(t, unicorn.withArgs("fleet", "--table", name).withArgs(args...).command(t))
			})
		}
	}
	fleet(smallFleet)

	lambda := awstest.Lambda(t, native(t, "businesslambda").args[0], "UNICORN_TABLE="+name, metered)
	_, url := serve(t, native(t, "mcpserver").behindLambda(lambda).command(t))
	c, tools := connectHTTP(t, url, handshakeEra, ""), []call{listUnicorns, bookUnicorn, viewBookings, returnUnicorn}
	c.cycle(t, rental.HistoryLimit+1, tools) // fills a page of history

	countCalls := func(calls ...call) {
		for _, next := range calls {
			count(next.name, func() { c.mustDo(t, next) })
		}
	}
	countCalls(tools...)
	byName := object{"unicorn_id": "Stardust"}
	countCalls(bookUnicorn.as("book_unicorn_by_name", byName), bookUnicorn.as("book_unicorn_repeated", byName))
	id := regexp.MustCompile(`bk-\w+`).Find(c.lastReply)
	countCalls(returnUnicorn.as("return_unicorn_by_id", object{"booking_id": string(id)}))
	fleet(largestFleet)
	countCalls(listFifty, listNoMatch)
}
