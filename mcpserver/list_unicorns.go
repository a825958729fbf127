package mcpserver

import (
	"context"
	"strings"

	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/mcpapp"
)

type listArguments struct {
	Type          string   `json:"unicorn_type,omitempty" jsonschema:"Only this type, such as Classic, Rainbow or Winged. Leave it out for all types."`
	AvailableOnly bool     `json:"available_only,omitempty" jsonschema:"Only unicorns that can be booked now."`
	MaxHourlyRate *float64 `json:"max_hourly_rate,omitempty" minimum:"0" jsonschema:"The highest rate to include, in US dollars an hour."`
	Limit         int      `json:"limit,omitempty" minimum:"1" maximum:"50" jsonschema:"The most unicorns on a page; 8 unless given."`
	Cursor        string   `json:"cursor,omitempty" jsonschema:"next_cursor from the page before. It remembers the filters and the limit."`
	Guest
}

// A UnicornList is the result of list_unicorns.
type UnicornList struct {
	Unicorns     []Unicorn `json:"unicorns"`
	Types        []string  `json:"types" jsonschema:"The types in the whole fleet."`
	NextCursor   string    `json:"next_cursor,omitempty" jsonschema:"Present when there is more to look through."`
	StoppedShort bool      `json:"stopped_short,omitempty" jsonschema:"The search stopped before this page was full. There may be matches after next_cursor."`
	Guest
}

func (s *server) listUnicorns() mcpapp.Tool[listArguments, UnicornList] {
	widget := s.widget("unicorn-list", "Shows the unicorns as cards with their rates and a Book button.")
	widget.DisplayModes = []mcpapp.DisplayMode{mcpapp.Inline, mcpapp.Fullscreen}
	return mcpapp.Tool[listArguments, UnicornList]{
		Name:        "list_unicorns",
		Title:       "List unicorns",
		Description: "Lists the unicorns for rent, a page at a time, with each one's id, type, hourly rate and whether it is free now.",
		Effect:      mcpapp.Reads,
		Widget:      widget,
		Status:      "Rounding up unicorns…",
		Without:     s.hiddenFields(),
		Run:         s.list,
		Text:        UnicornList.text,
	}
}

func (s *server) list(ctx context.Context, call *mcpapp.Call, in listArguments) (UnicornList, error) {
	customer, err := s.identify(ctx, call, in.Guest)
	if err != nil {
		return UnicornList{}, err
	}
	query := rental.Query{Type: in.Type, AvailableOnly: in.AvailableOnly, Limit: in.Limit, Cursor: in.Cursor, Customer: customer.id}
	if in.MaxHourlyRate != nil {
		query.MaxHourlyRate = new(centsRoundedDown(*in.MaxHourlyRate))
	}
	page, err := s.rentals.List(traced(ctx, call), query)
	if err != nil {
		return UnicornList{}, s.toolError(err)
	}

	list := UnicornList{Types: page.Types, NextCursor: page.NextCursor, StoppedShort: page.StoppedShort, Guest: customer.withKey(call)}
	for _, offer := range page.Offers {
		list.Unicorns = append(list.Unicorns, s.unicorn(offer))
	}
	return list, nil
}

func (l UnicornList) text() string {
	var lines []string
	for _, unicorn := range l.Unicorns {
		lines = append(lines, "- "+unicorn.text())
	}
	switch {
	case l.StoppedShort:
		lines = append(lines, "The search stopped short, and later unicorns may match. next_cursor: "+l.NextCursor)
	case l.NextCursor != "":
		lines = append(lines, "There may be more. next_cursor: "+l.NextCursor)
	case len(lines) == 0:
		lines = append(lines, "Found no unicorn that matches, and there are no further pages.")
	}
	if len(l.Types) > 0 {
		lines = append(lines, "Types in the fleet: "+strings.Join(l.Types, ", ")+".")
	}
	return strings.Join(lines, "\n")
}
