package cfntest

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// CheckUpgrade checks that deploying the assembly would keep what some released templates made.
// CloudFormation replaces a resource whose logical id changes, and many a resource whose properties do.
//
// So each released resource and output must still be there. A resource whose properties the released
// template lists must have the same ones. The exceptions are the harmless changes: "ID" for a
// resource that may go, and "ID.Property" for a property that may differ.
func CheckUpgrade(t *testing.T, released, a *Assembly, harmless ...string) {
	t.Helper()
	if len(released.Resources) == 0 {
		t.Fatalf("%s holds no resources", released.Dir)
	}
	for id, before := range released.Resources {
		switch after := a.Resources[id]; {
		case slices.Contains(harmless, id):
		case after == nil || after.Type != before.Type || after.Stack != before.Stack:
			t.Errorf("an upgrade would delete the %s %s from %s", before.Type, id, before.Stack)
		case before.Properties != nil:
			checkUnchanged(t, before, after, harmless)
		}
	}
	// The next deploy reads some outputs, and CloudFormation refuses to change an export that is in use.
	for stack, outputs := range released.Outputs {
		for name, before := range outputs {
			if after := a.Outputs[stack][name]; after != before {
				t.Errorf("the output %s of %s was %q, and is %q", name, stack, before, after)
			}
		}
	}
}

func checkUnchanged(t *testing.T, before, after *Resource, harmless []string) {
	t.Helper()
	properties := func(r *Resource) map[string]any {
		all := maps.Clone(r.Properties.(map[string]any))
		maps.DeleteFunc(all, func(name string, _ any) bool { return slices.Contains(harmless, r.ID+"."+name) })
		all["DeletionPolicy"] = r.DeletionPolicy
		return all
	}
	if diff := cmp.Diff(properties(before), properties(after)); diff != "" {
		t.Errorf("an upgrade might replace %s (-released +now):\n%s", before.ID, diff)
	}
}

// CheckPinnedIDs checks that the assembly has exactly the given stacks, and that each holds
// the given resources, as logical id and type. CloudFormation replaces a resource whose id
// changes, which would lose a deployment's data or its URL.
func CheckPinnedIDs(t *testing.T, a *Assembly, stacks map[string]map[string]string) {
	t.Helper()
	if got, want := slices.Sorted(maps.Keys(a.Outputs)), slices.Sorted(maps.Keys(stacks)); !slices.Equal(got, want) {
		t.Errorf("the stacks are %v, want %v", got, want)
	}
	for stack, resources := range stacks {
		for id, kind := range resources {
			if r := a.Resources[id]; r == nil || r.Stack != stack || r.Type != "AWS::"+kind {
				t.Errorf("%s has no %s with the logical id %s", stack, kind, id)
			}
		}
	}
}
