package dynamostore

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"example.com/unicornrentals/businesslambda/rental"
)

// Search implements [rental.Store].
//
// DynamoDB charges for each item that it looks at, whether or not that passes the filter. So the
// first request looks at only as many as are wanted, which is enough if all of them match. Up to
// four larger ones may follow, and then the search stops.
func (s *Store) Search(ctx context.Context, search rental.Search) ([]rental.Unicorn, *rental.Position, error) {
	in := s.searchInput(search)
	var found []rental.Unicorn
	for _, size := range []int{search.Limit, 2 * search.Limit, 100, 500, 1400} {
		page, lastKey, err := queryPage[rental.Unicorn](ctx, s, in, size)
		if err != nil {
			return nil, nil, err
		}
		found = append(found, page...)
		if len(found) >= search.Limit || len(lastKey) == 0 {
			return found[:min(len(found), search.Limit)], nil, nil
		}
		in.ExclusiveStartKey = lastKey
	}
	stoppedAt, err := positionOf(in.ExclusiveStartKey)
	return found, stoppedAt, err
}

func (s *Store) searchInput(search rental.Search) *dynamodb.QueryInput {
	keys := keyRange{from: listingKey(search.After)}
	keys.from.sk += lowestKey // just past the position
	if search.OneType {
		keys.to = search.After.Type + "\n" // the character after the tab in listingKey
	}
	in := s.queryInput(keys)

	filter := "hourly_cents <= :rate"
	in.ExpressionAttributeValues[":rate"] = number(int64(search.MaxHourlyRate))
	if !search.NotBookedSince.IsZero() {
		// Stored times are in UTC and in whole seconds, so they can be compared as text.
		filter += " AND (attribute_not_exists(booking) OR booking.booked_at <= :time)"
		in.ExpressionAttributeValues[":time"] = text(search.NotBookedSince.UTC().Format(time.RFC3339))
	}
	in.FilterExpression = &filter
	return in
}

// positionOf is the reverse of [listingKey].
func positionOf(key item) (*rental.Position, error) {
	listed, err := decode[member](key)
	kind, id, _ := strings.Cut(listed.Key, "\t")
	return &rental.Position{Type: kind, ID: id}, err
}
