package driver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
)

// readSettings finds out what is saved and deployed now, and chooses this run's settings.
func readSettings(ctx context.Context, r *Rollout) (err error) {
	r.Saved, err = r.Account.loadSettings(ctx, r.deployment.Name, r.flags.settings)
	if err != nil {
		return err
	}
	if err := r.chooseSettings(); err != nil {
		return err
	}
	return r.readOutputs(ctx)
}

// chooseSettings takes the settings from the stage file, if there is one. Otherwise they are the
// saved ones, as the flags change them.
func (r *Rollout) chooseSettings() (err error) {
	r.Stage, err = findStage(r.flags.stagesFolder(), r.flags.Name)
	if err != nil {
		return err
	}
	if r.Stage == "" {
		r.chosen, err = r.apply(r.Saved, r.flags.given)
	} else {
		err = r.followStage()
	}
	if err != nil {
		return err
	}
	r.Console.Printf("%s", r.flags.settings.describe(r.Saved, r.chosen))
	return nil
}

// apply gives the deployment the settings that result from some changes, and checks them.
func (r *Rollout) apply(before, changes Values) (Values, error) {
	d := r.deployment
	after, err := r.merge(before, changes)
	if err != nil {
		return nil, err
	}
	if err := r.flags.settings.assign(after); err != nil {
		return nil, err
	}
	return after, cmp.Or(d.CheckSettings(), d.Hosting.check())
}

// merge returns the settings as some changes leave them. Security groups go with the subnets.
func (r *Rollout) merge(before, changes Values) (Values, error) {
	if changes.Removes("subnet") {
		before = before.Without("security-group")
	}
	return r.deployment.Merge(before, changes)
}

func (r *Rollout) followStage() error {
	settings := r.flags.settings
	inFile, err := settings.readStage(r.Stage)
	if err == nil {
		r.chosen, err = r.apply(nil, inFile)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.Stage, err)
	}

	flagged, err := r.merge(r.chosen, r.flags.given)
	if err != nil {
		return err
	}
	var conflicts []error
	for _, s := range settings.changed(r.chosen, flagged) {
		conflicts = append(conflicts, fmt.Errorf("the flags would make %s %s, and in %s it is %s",
			s.Flag, s.show(flagged), r.Stage, s.show(r.chosen)))
	}
	if len(conflicts) > 0 {
		return fmt.Errorf("%w\nThat file holds all of this deployment's settings: edit it instead", errors.Join(conflicts...))
	}

	// A flag removes a setting only by naming it, but a file does so by leaving it out.
	for _, s := range settings.changed(r.Saved, r.chosen) {
		if s.Protects && r.chosen[s.Flag] == nil {
			r.Warn("%s is %s now, and %s does not set it. The deployment loses that protection.", s.Flag, s.show(r.Saved), r.Stage)
		}
	}
	r.Console.Printf("From %s:", r.Stage)
	return nil
}
