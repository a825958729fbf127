package commands

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/unicornrentals/toolproxy/internal/proxy"
)

func newIndexCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "index --config FILE",
		Short: "Start each server once, and keep its tools in the cache",
		Args:  argCount(0, 0),
	}
	flags := addProxyFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		p, err := flags.open(proxy.Options{})
		if err != nil {
			return err
		}
		defer p.Close()
		var done, failed, tools int
		err = p.IndexAll(cmd.Context(), func(server proxy.ServerStatus, of int) {
			done++
			outcome := count(server.Tools, "tool")
			if server.State == proxy.Ready {
				tools += server.Tools
			} else {
				failed++
				outcome = "failed: " + server.LastError
			}
			fmt.Printf("[%d/%d] %s\n", done, of, oneLine(server.Name+": "+outcome))
		})
		if err != nil {
			return err
		}
		fmt.Printf("%s of %s are in %s\n", count(tools, "tool"), count(done-failed, "server"), flags.cache)
		if changes := p.KnownChanges(); len(changes) > 0 {
			fmt.Printf("%s to review: see `toolproxy review`\n", count(len(changes), "change"))
		}
		if failed > 0 {
			return fmt.Errorf("%s failed", count(failed, "server"))
		}
		return nil
	}
	return cmd
}
