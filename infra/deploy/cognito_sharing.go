package deploy

import (
	"context"
	"slices"
	"strings"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/userpool"
)

// joinPool deploys an existing pool's hosts stack, unless the pool's own policies admit every host.
// Deployments share that stack, and the last one to leave the pool removes it.
func (d *deployment) joinPool(ctx context.Context, r *driver.Rollout) (err error) {
	pool := d.settings.Cognito
	if !slices.Contains(d.cognito.joined, pool) {
		if err := d.saveJoinedPools(ctx, r, append(d.cognito.joined, pool)); err != nil {
			return err
		}
	}
	if len(d.cognito.existing.Hosts.Patterns) == 0 {
		r.Console.Printf("The pool's own client metadata policies admit every host.")
		return nil
	}
	d.cognito.outputs, err = r.Account.DeployStack(ctx, r.Assembly, HostsStack(pool), nil)
	return err
}

// formerPools returns the joined pools that the settings do not name. A destroy has no settings,
// so it leaves them all.
func (d *deployment) formerPools() []string { return without(d.cognito.joined, d.settings.Cognito) }

func (d *deployment) leavePools(ctx context.Context, r *driver.Rollout) error {
	for _, pool := range d.formerPools() {
		others, err := d.otherApps(ctx, r, pool)
		if err != nil {
			return err
		}
		if len(others) > 0 {
			r.Console.Printf("Hosts can still sign in with %s, for %s.", pool, strings.Join(others, " and "))
		} else if err := r.Account.DeleteStack(ctx, HostsStack(pool)); err != nil {
			return err
		}
		if err := d.saveJoinedPools(ctx, r, without(d.cognito.joined, pool)); err != nil {
			return err
		}
	}
	return nil
}

// obsoleteHostsStacks returns the stacks that leavePools would remove.
func (d *deployment) obsoleteHostsStacks(ctx context.Context, r *driver.Rollout) (stacks []string, err error) {
	for _, pool := range d.formerPools() {
		others, err := d.otherApps(ctx, r, pool)
		if err != nil {
			return nil, err
		}
		outputs, err := r.Account.Outputs(ctx, HostsStack(pool))
		if err != nil {
			return nil, err
		}
		if len(others) == 0 && outputs != nil {
			stacks = append(stacks, HostsStack(pool))
		}
	}
	return stacks, nil
}

// otherApps returns the other deployments that use a pool.
func (d *deployment) otherApps(ctx context.Context, r *driver.Rollout, pool string) ([]string, error) {
	apps, err := userpool.Apps(ctx, r.Account.Config, pool)
	return without(apps, string(d.name())), err
}

func without(list []string, unwanted string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return item == unwanted })
}

// joinedPools names the SSM parameter that lists the existing pools that this deployment has joined
// and not yet left. After a failed run, neither the settings nor a stack may still name such a pool.
func (d *deployment) joinedPools() string { return "/" + string(d.name()) + "/user-pools/settings" }

func (d *deployment) readJoinedPools(ctx context.Context, r *driver.Rollout) error {
	pools, err := r.Account.Parameter(ctx, d.joinedPools())
	d.cognito.joined = strings.Fields(pools)
	return err
}

func (d *deployment) saveJoinedPools(ctx context.Context, r *driver.Rollout, pools []string) error {
	d.cognito.joined = pools
	return r.Account.SetParameter(ctx, d.joinedPools(), strings.Join(pools, " "))
}
