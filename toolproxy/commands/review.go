package commands

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/unicornrentals/toolproxy/internal/policy"
	"example.com/unicornrentals/toolproxy/internal/proxy"
	"example.com/unicornrentals/toolproxy/internal/review"
	"example.com/unicornrentals/toolproxy/internal/wire"
)

func newReviewCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review --config FILE [SERVER | SERVER/TOOL]...",
		Short: "Show how tools and instructions have changed since you accepted them",
		Long: "Show how tools and instructions have changed since you accepted them.\n" +
			"It goes by the cache; index asks the servers again. --accept stops if a tool has changed since you were shown it.",
		Example: `  toolproxy review --config servers.json
  toolproxy review --config servers.json --accept files/read_file`,
	}
	flags := addProxyFlags(cmd)
	accept := cmd.Flags().Bool("accept", false, "accept the changes that are shown")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		p, err := flags.open(proxy.Options{})
		if err != nil {
			return err
		}
		defer p.Close()
		waiting := p.Changes(cmd.Context())
		changes, err := selectChanges(waiting, names)
		if err != nil {
			return err
		}
		for _, change := range changes {
			fmt.Printf("%s %s\n%s\n", wire.Visible(oneLine(change.ID())), change.Summary(), change.Diff())
		}
		for _, server := range p.Servers() {
			if server.State != proxy.Ready {
				fmt.Fprintln(os.Stderr, oneLine(server.Name+" may have other changes, as it failed: "+server.LastError))
			}
		}
		shown := review.Shown(filepath.Join(cmp.Or(flags.state, flags.cache), "shown"))
		switch {
		case len(changes) == 0:
			fmt.Println("Nothing in the cache waits for a review. `toolproxy index` asks the servers again.")
			return nil
		case *accept:
			return acceptChanges(p, shown, changes, waiting)
		}
		fmt.Printf("%s to review. To accept what is shown, add --accept.\n", count(len(changes), "change"))
		return shown.Remember(changes, waiting)
	}
	return cmd
}

// acceptChanges accepts changes, which are some of those waiting, unless the user has reviewed others.
func acceptChanges(p *proxy.Proxy, shown review.Shown, changes, waiting []review.Change) error {
	unseen, err := shown.Unseen(changes)
	if err != nil {
		return err
	}
	if len(unseen) > 0 {
		var names []string
		for _, change := range unseen {
			names = append(names, wire.Visible(oneLine(change.ID())))
		}
		refusal := fmt.Errorf("nothing was accepted, as your last review did not show this of %s; read it above, then accept again", strings.Join(names, ", "))
		return errors.Join(refusal, shown.Remember(changes, waiting))
	}
	if err := p.Accept(changes); err != nil {
		return err
	}
	fmt.Printf("Accepted %s.\n", count(len(changes), "change"))
	return shown.Remember(nil, slices.DeleteFunc(waiting, func(c review.Change) bool { return slices.Contains(changes, c) }))
}

// selectChanges returns the changes that the names cover, or all of them if there are no names.
func selectChanges(changes []review.Change, names []string) ([]review.Change, error) {
	if len(names) == 0 {
		return slices.Clone(changes), nil
	}
	covers := func(names []string, change review.Change) bool {
		return slices.Contains(names, change.Server) || policy.Patterns(names).Match(change.ID())
	}
	for _, name := range names {
		if !slices.ContainsFunc(changes, func(change review.Change) bool { return covers([]string{name}, change) }) {
			return nil, fmt.Errorf("no server or tool named %q waits for a review", name)
		}
	}
	return slices.DeleteFunc(slices.Clone(changes), func(change review.Change) bool { return !covers(names, change) }), nil
}
