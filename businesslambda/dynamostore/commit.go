package dynamostore

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"example.com/unicornrentals/businesslambda/rental"
)

// Commit implements [rental.Store].
func (s *Store) Commit(ctx context.Context, change rental.Change) error {
	err := s.write(ctx, s.transaction(change, requireSameBooking))
	isOneNewListing := len(change.Revised) == 1 && needsNewListing(change.Revised[0])
	if !errors.Is(err, rental.ErrConflict) || !isOneNewListing {
		return err
	}
	// Customers may change a popular unicorn's booking faster than we can copy it. So write the
	// revision whoever has the unicorn, and bring the copy up to date afterwards.
	if err := s.write(ctx, s.transaction(change, allowAnyBooking)); err != nil {
		return err
	}
	// Applying the file again would not mend the copy, so Ctrl-C must not come between the two.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	return s.refreshListing(ctx, change.Revised[0].New.ID)
}

func (s *Store) write(ctx context.Context, tx *transaction) error {
	if tx.err != nil {
		return tx.err
	}
	_, err := s.client.TransactWriteItems(ctx, &dynamodb.TransactWriteItemsInput{TransactItems: tx.writes})
	return translateError(err)
}

// transaction turns each part of a change into writes with their conditions.
func (s *Store) transaction(change rental.Change, rule bookingRule) *transaction {
	tx := &transaction{table: s.table}
	for _, handover := range change.Handovers {
		unicorn := handover.Unicorn
		unchanged := always().require("version", number(unicorn.Version))
		unicorn.Booking = handover.To
		unicorn.Version++
		tx.putUnicorn(unicorn, unchanged)
	}
	for _, b := range change.Ended {
		tx.put(bookingKey(b.Customer, b.Number), b, always().require("status", text(string(rental.Booked))))
	}
	if b := change.Started; b != nil {
		tx.put(bookingKey(b.Customer, b.Number), b, ifNew())
		tx.put(pointerKey(b.ID), pointer{Customer: b.Customer, Number: b.Number}, ifNew())
	}
	if o := change.Outcome; o != nil {
		tx.put(outcomeKey(o.Operation), o, ifNew())
	}

	if h := change.Header; h != nil {
		e := always()
		tx.put(headerKey, h, e.when("attribute_not_exists(pk) OR %s <= %s", e.name("format"), e.value(number(int64(h.Format)))))
	}
	for _, entry := range change.Added {
		tx.putUnicorn(rental.Unicorn{Entry: entry, Version: 1}, ifNew())
	}
	for _, revision := range change.Revised {
		tx.revise(revision, rule)
	}
	for _, name := range change.Names {
		tx.changeName(name)
	}
	return tx
}

// putUnicorn writes a unicorn's item and its copy in the listing. The item's condition protects
// both.
func (tx *transaction) putUnicorn(u rental.Unicorn, condition *expression) {
	tx.put(unicornKey(rental.Key(u.ID)), u, condition)
	if !u.Retired {
		tx.put(listingKey(u.Position()), u, always())
	}
}

func (tx *transaction) changeName(name rental.NameChange) {
	condition := ifNew()
	if name.InUse {
		condition = always().when("attribute_exists(alias_of)")
	}
	if owner := name.Owner; owner != nil {
		tx.put(unicornKey(name.Key), alias{Of: rental.Key(owner.ID), Name: owner.Name, Retired: owner.Retired}, condition)
	} else {
		tx.delete(unicornKey(name.Key), condition)
	}
}

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

// translateError turns DynamoDB's errors into rental.ErrConflict or rental.ErrBusy where they
// mean "try again".
func translateError(err error) error {
	if cancelled, ok := errors.AsType[*types.TransactionCanceledException](err); ok {
		// The AWS SDK never retries a cancelled transaction, even a throttled one. ErrConflict
		// makes the service retry it.
		for _, reason := range cancelled.CancellationReasons {
			switch aws.ToString(reason.Code) {
			case "ConditionalCheckFailed", "TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded":
				return rental.ErrConflict
			}
		}
	}
	// The SDK sent the transaction again while its first try was still running.
	if _, ok := errors.AsType[*types.TransactionInProgressException](err); ok {
		return rental.ErrConflict
	}
	if retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err).Bool() {
		return fmt.Errorf("%w: %w", rental.ErrBusy, err)
	}
	return err
}
