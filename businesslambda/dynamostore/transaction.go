package dynamostore

import (
	"fmt"
	"maps"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// A transaction collects the writes for one TransactWriteItems call.
type transaction struct {
	table  *string
	writes []types.TransactWriteItem
	err    error // a failure to encode a value
}

func (tx *transaction) encode(value any) item {
	stored, err := encode(value)
	if err != nil {
		tx.err = err
		return item{}
	}
	return stored
}

func (tx *transaction) put(k key, value any, condition *expression) {
	stored := tx.encode(value)
	maps.Copy(stored, k.item())
	tx.writes = append(tx.writes, types.TransactWriteItem{Put: &types.Put{
		TableName: tx.table, Item: stored,
		ConditionExpression: condition.condition(), ExpressionAttributeNames: condition.names, ExpressionAttributeValues: condition.values,
	}})
}

func (tx *transaction) update(k key, e *expression) {
	tx.writes = append(tx.writes, types.TransactWriteItem{Update: &types.Update{
		TableName: tx.table, Key: k.item(), UpdateExpression: e.update(),
		ConditionExpression: e.condition(), ExpressionAttributeNames: e.names, ExpressionAttributeValues: e.values,
	}})
}

func (tx *transaction) delete(k key, condition *expression) {
	tx.writes = append(tx.writes, types.TransactWriteItem{Delete: &types.Delete{
		TableName: tx.table, Key: k.item(),
		ConditionExpression: condition.condition(), ExpressionAttributeNames: condition.names, ExpressionAttributeValues: condition.values,
	}})
}

// An expression holds the conditions of one write and, for an update, what it changes.
type expression struct {
	conditions, sets, removes []string
	// DynamoDB refuses an empty map for either, so they stay nil until they are needed.
	names  map[string]string
	values item
}

func always() *expression { return &expression{} }

func ifNew() *expression { return always().require("pk", nil) }

// require adds the condition that an attribute has a value or, if that is nil, does not exist.
// A dot leads into a nested attribute.
func (e *expression) require(attribute string, value types.AttributeValue) *expression {
	if value == nil {
		return e.when("attribute_not_exists(%s)", e.name(attribute))
	}
	return e.when("%s = %s", e.name(attribute), e.value(value))
}

func (e *expression) when(format string, placeholders ...any) *expression {
	e.conditions = append(e.conditions, fmt.Sprintf(format, placeholders...))
	return e
}

// set gives an attribute a value, or removes it if that is nil.
func (e *expression) set(attribute string, value types.AttributeValue) {
	if value == nil {
		e.removes = append(e.removes, e.name(attribute))
	} else {
		e.sets = append(e.sets, e.name(attribute)+" = "+e.value(value))
	}
}

func (e *expression) increment(attribute string) {
	e.sets = append(e.sets, fmt.Sprintf("%[1]s = %[1]s + %s", e.name(attribute), e.value(number(1))))
}

// name returns a placeholder for an attribute, since many plain words are reserved in DynamoDB.
func (e *expression) name(attribute string) string {
	if e.names == nil {
		e.names = map[string]string{}
	}
	for part := range strings.SplitSeq(attribute, ".") {
		e.names["#"+part] = part
	}
	return "#" + strings.ReplaceAll(attribute, ".", ".#")
}

// value returns a placeholder for a value.
func (e *expression) value(value types.AttributeValue) string {
	if e.values == nil {
		e.values = item{}
	}
	placeholder := fmt.Sprintf(":v%d", len(e.values))
	e.values[placeholder] = value
	return placeholder
}

func (e *expression) condition() *string {
	if len(e.conditions) == 0 {
		return nil
	}
	return new(strings.Join(e.conditions, " AND "))
}

func (e *expression) update() *string {
	update := "SET " + strings.Join(e.sets, ", ")
	if len(e.removes) > 0 {
		update += " REMOVE " + strings.Join(e.removes, ", ")
	}
	return &update
}
