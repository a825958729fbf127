package dynamostore

import (
	"context"
	"math"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"example.com/unicornrentals/businesslambda/rental"
)

// lowestKey sorts before any real key. DynamoDB does not accept an empty string in a key.
const lowestKey = "\x01"

// Header implements [rental.Store].
func (s *Store) Header(ctx context.Context) (rental.Header, error) {
	header, err := get[rental.Header](ctx, s, headerKey)
	if err != nil || header == nil {
		return rental.Header{}, err
	}
	return *header, nil
}

// Unicorn implements [rental.Store].
func (s *Store) Unicorn(ctx context.Context, key string) (*rental.Unicorn, error) {
	found, err := get[member](ctx, s, unicornKey(key))
	switch {
	case err != nil || found == nil:
		return nil, err
	case found.AliasOf != "":
		return get[rental.Unicorn](ctx, s, unicornKey(found.AliasOf))
	}
	return &found.Unicorn, nil
}

// Names implements [rental.Store].
func (s *Store) Names(ctx context.Context, from string, limit int) ([]rental.Name, error) {
	members, err := query[member](ctx, s, keyRange{from: unicornKey(max(from, lowestKey))}, limit)
	var names []rental.Name
	for _, m := range members {
		names = append(names, rental.Name{Key: m.Key, Unicorn: m.Name, Retired: m.Retired})
	}
	return names, err
}

// Fleet implements [rental.Store].
func (s *Store) Fleet(ctx context.Context) ([]rental.Unicorn, error) {
	members, err := query[member](ctx, s, keyRange{from: unicornKey(lowestKey)}, math.MaxInt32)
	var fleet []rental.Unicorn
	for _, m := range members {
		if m.AliasOf == "" {
			fleet = append(fleet, m.Unicorn)
		}
	}
	return fleet, err
}

// Booking implements [rental.Store].
func (s *Store) Booking(ctx context.Context, id string) (*rental.Booking, error) {
	at, err := get[pointer](ctx, s, pointerKey(id))
	if err != nil || at == nil {
		return nil, err
	}
	return get[rental.Booking](ctx, s, bookingKey(at.Customer, at.Number))
}

// Bookings implements [rental.Store].
func (s *Store) Bookings(ctx context.Context, customer string, before int64, limit int) ([]rental.Booking, error) {
	keys := keyRange{from: bookingKey(customer, 0), to: bookingKey(customer, before-1).sk, backwards: true}
	return query[rental.Booking](ctx, s, keys, limit)
}

// Outcome implements [rental.Store].
func (s *Store) Outcome(ctx context.Context, op rental.Operation) (*rental.Outcome, error) {
	return get[rental.Outcome](ctx, s, outcomeKey(op))
}

func get[T any](ctx context.Context, s *Store, k key) (*T, error) {
	out, err := s.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: s.table, Key: k.item(), ConsistentRead: new(true)})
	if err != nil || len(out.Item) == 0 {
		return nil, translateError(err)
	}
	return decode[T](out.Item)
}

// A keyRange is a range of sort keys in one partition, with both ends included. If to is empty,
// it runs to the partition's last item.
type keyRange struct {
	from      key
	to        string
	backwards bool
}

func (s *Store) queryInput(keys keyRange) *dynamodb.QueryInput {
	in := &dynamodb.QueryInput{
		TableName:                 s.table,
		ConsistentRead:            new(true),
		ScanIndexForward:          new(!keys.backwards),
		KeyConditionExpression:    new("pk = :pk AND sk >= :from"),
		ExpressionAttributeValues: item{":pk": text(keys.from.pk), ":from": text(keys.from.sk)},
	}
	if keys.to != "" {
		in.KeyConditionExpression = new("pk = :pk AND sk BETWEEN :from AND :to")
		in.ExpressionAttributeValues[":to"] = text(keys.to)
	}
	return in
}

// query follows DynamoDB's pages, each of at most 1 MB, until it has limit items.
func query[T any](ctx context.Context, s *Store, keys keyRange, limit int) ([]T, error) {
	in := s.queryInput(keys)
	var values []T
	for {
		page, lastKey, err := queryPage[T](ctx, s, in, limit-len(values))
		if err != nil {
			return nil, err
		}
		values = append(values, page...)
		if len(values) == limit || len(lastKey) == 0 {
			return values, nil
		}
		in.ExclusiveStartKey = lastKey
	}
}

// queryPage makes one request, which looks at up to size items. lastKey is empty if there are no
// more.
func queryPage[T any](ctx context.Context, s *Store, in *dynamodb.QueryInput, size int) (values []T, lastKey item, err error) {
	in.Limit = new(int32(size))
	out, err := s.client.Query(ctx, in)
	if err != nil {
		return nil, nil, translateError(err)
	}
	for _, stored := range out.Items {
		value, err := decode[T](stored)
		if err != nil {
			return nil, nil, err
		}
		values = append(values, *value)
	}
	return values, out.LastEvaluatedKey, nil
}
