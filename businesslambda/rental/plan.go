package rental

import (
	"fmt"
	"maps"
	"slices"
)

// A plan lists the writes that turn the stored fleet into the wanted one.
type plan struct {
	// fleet is what is stored, and updates are what is wanted. Each update has had its omitted
	// fields filled in.
	fleet   []Unicorn
	updates []Update
	// targets has, for each update, the unicorn in fleet that it changes, or nil.
	targets []*Unicorn

	// revised and added are indexes of updates, in the order in which to write them.
	revised, added []int
	header         Header
}

// CheckCount refuses more updates than [Service.Apply] takes at a time.
func CheckCount(updates int) error {
	if updates > MaxEntries {
		return fmt.Errorf("there are %d unicorns, and the limit is %d at a time", updates, MaxEntries)
	}
	return nil
}

// CheckUpdates returns the error that [Service.Apply] would give on an empty store.
func CheckUpdates(updates []Update) error {
	_, err := newPlan(nil, updates)
	return err
}

// newPlan checks the updates against the fleet, and fills in their omitted fields.
func newPlan(fleet []Unicorn, updates []Update) (*plan, error) {
	if err := CheckCount(len(updates)); err != nil {
		return nil, err
	}
	p := &plan{fleet: fleet, updates: updates}
	unlisted := p.findTargets()
	for i, target := range p.targets {
		var old Entry
		if target != nil {
			old = target.Entry
		}
		updates[i].Entry = updates[i].appliedTo(old)
		if target == nil {
			p.added = append(p.added, i)
		} else if updates[i].Entry != old {
			p.revised = append(p.revised, i)
		}
	}
	if err := p.check(); err != nil {
		return nil, err
	}
	p.orderRenames()
	p.header = Header{Format: Format, Unicorns: len(fleet) + len(p.added), Types: p.types(unlisted)}
	return p, nil
}

// findTargets sets p.targets, and returns the unicorns that no update is about.
func (p *plan) findTargets() (unlisted []*Unicorn) {
	// An id finds the unicorn with that very key, or else one that differs in invisible characters.
	byID := make(map[string]int, len(p.fleet))
	for i, unicorn := range p.fleet {
		byID[visibleKey(unicorn.ID)] = i
	}
	for i, unicorn := range p.fleet {
		byID[Key(unicorn.ID)] = i
	}

	listed := make([]bool, len(p.fleet))
	p.targets = make([]*Unicorn, len(p.updates))
	for i, update := range p.updates {
		at, found := byID[Key(update.ID)]
		if !found {
			at, found = byID[visibleKey(update.ID)]
		}
		if found {
			p.targets[i], listed[at] = &p.fleet[at], true
		}
	}
	for i := range p.fleet {
		if !listed[i] {
			unlisted = append(unlisted, &p.fleet[i])
		}
	}
	return unlisted
}

// orderRenames sorts the revisions so that a unicorn gives up its name before another takes it.
// That cannot be done for names that go round in a ring. If a ring is split between two commits,
// two of its unicorns share a name until the second.
func (p *plan) orderRenames() {
	givesUp := map[string]int{} // by the key of the old name
	for _, i := range p.revised {
		if oldName := Key(p.targets[i].Name); oldName != Key(p.updates[i].Name) {
			givesUp[oldName] = i
		}
	}
	ordered := make([]int, 0, len(p.revised))
	placed := make([]bool, len(p.updates))
	for _, i := range p.revised {
		// Follow the chain in which each revision takes the name that the next gives up.
		var chain []int
		for goesOn := true; goesOn && !placed[i]; {
			chain = append(chain, i)
			placed[i] = true
			i, goesOn = givesUp[Key(p.updates[i].Name)]
		}
		slices.Reverse(chain)
		ordered = append(ordered, chain...)
	}
	p.revised = ordered
}

// types lists the types that will be on offer, each in one of its spellings.
func (p *plan) types(unlisted []*Unicorn) []string {
	spellings := map[string]string{}
	note := func(entry Entry) {
		key := Key(entry.Type)
		spelling, seen := spellings[key]
		if !entry.Retired && (!seen || entry.Type < spelling) {
			spellings[key] = entry.Type
		}
	}
	for _, unicorn := range unlisted {
		note(unicorn.Entry)
	}
	for _, update := range p.updates {
		note(update.Entry)
	}
	var types []string
	for _, key := range slices.Sorted(maps.Keys(spellings)) {
		types = append(types, spellings[key])
	}
	return types[:min(len(types), MaxTypesListed)]
}
