package rental

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// neededFields are those without which a unicorn cannot be added.
const neededFields = NameField | TypeField | DescriptionField | HourlyRateField

// check returns an [UpdateError] for all updates that are invalid, or that bring in an id or name
// which looks like another.
func (p *plan) check() error {
	labels := newLabelIndex(p)
	updated := map[*Unicorn]bool{}
	var faults UpdateError
	for i, update := range p.updates {
		target := p.targets[i]
		problems := slices.Concat(update.Problems, update.problems(update.Unreadable))
		leftOut := update.Omitted &^ update.Unreadable
		if target == nil && update.ID != "" && leftOut&neededFields != 0 {
			problems = append(problems, "no unicorn has this id yet")
		}

		// An id or name that stays is not checked, so that a stored unicorn can always be changed.
		var idProblem, nameProblem string
		if target == nil {
			idProblem = labels.claim(update.ID, i)
		} else if updated[target] {
			idProblem = "is in the file twice"
		}
		if target == nil || Key(target.Name) != Key(update.Name) {
			nameProblem = labels.claim(update.Name, i)
		}
		updated[target] = true

		if idProblem != "" {
			problems = append(problems, "unicorn_id "+idProblem)
		}
		if nameProblem != "" {
			problems = append(problems, "name "+nameProblem)
		}
		if len(problems) > 0 {
			faults.add(i, update.ID, problems)
		}
	}
	if len(faults.Faults) > 0 {
		return &faults
	}
	return nil
}

// A labelIndex says who will have each id and name, by each of its [lookupKeys].
type labelIndex struct {
	targets []*Unicorn
	kept    map[string]*Unicorn // those that stored unicorns keep
	claimed map[string]int      // those that updates bring in, with the update's index
}

func newLabelIndex(p *plan) labelIndex {
	renamed := map[*Unicorn]bool{}
	for i, target := range p.targets {
		if target != nil && Key(target.Name) != Key(p.updates[i].Name) {
			renamed[target] = true
		}
	}
	index := labelIndex{targets: p.targets, kept: map[string]*Unicorn{}, claimed: map[string]int{}}
	for i := range p.fleet {
		unicorn := &p.fleet[i]
		keys := lookupKeys(unicorn.ID)
		if !renamed[unicorn] {
			keys = append(keys, lookupKeys(unicorn.Name)...)
		}
		for _, key := range keys {
			index.kept[key] = unicorn
		}
	}
	return index
}

// claim gives an id or name to an update, or says who has it.
func (l labelIndex) claim(text string, update int) (problem string) {
	if text == "" || utf8.RuneCountInString(text) > MaxText {
		return "" // it is refused anyway
	}
	for _, key := range lookupKeys(text) {
		if owner := l.kept[key]; owner != nil && owner != l.targets[update] {
			return fmt.Sprintf("belongs to %.40q (%.40q), which is already in the fleet, or looks the same", owner.Name, owner.ID)
		}
		if owner, taken := l.claimed[key]; taken && owner != update {
			return fmt.Sprintf("is already the id or name of unicorn %d, or looks the same", owner+1)
		}
		l.claimed[key] = update
	}
	return ""
}
