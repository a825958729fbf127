package commands

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"os/user"

	"github.com/spf13/cobra"

	"example.com/unicornrentals/toolproxy/internal/host"
	"example.com/unicornrentals/toolproxy/internal/policy"
	"example.com/unicornrentals/toolproxy/internal/proxy"
	"example.com/unicornrentals/toolproxy/internal/search"
)

func newServeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve --config FILE",
		Short: "Serve a host, on standard input and output or over HTTP",
		Example: `  toolproxy serve --config ~/servers.json
  toolproxy serve --config team.json --http :8000 --issuer https://id.example.com --client-id abc`,
		Args: argCount(0, 0),
	}
	flags, openAudit, web := addProxyFlags(cmd), addAuditFlag(cmd), addHTTPFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
		go search.Prepare() // while the config is read
		options, err := web.options()
		if err != nil {
			return err
		}
		if web.addr == "" && (options.SignIn != nil || options.BehindGateway || options.PublicURL != nil) {
			return errors.New("--issuer, --gateway and --public-url need --http")
		}
		audit, err := openAudit()
		if err != nil {
			return err
		}
		p, err := flags.open(proxy.Options{
			Log:     slog.Default(),
			Audit:   audit,
			SignIn:  options.SignIn != nil,
			Shared:  web.addr != "" && !options.BehindGateway,
			Gateway: options.BehindGateway,
		})
		if err != nil {
			return err
		}
		defer p.Close()
		p.FollowEdits(cmd.Context())
		if web.addr != "" {
			return web.serve(cmd.Context(), p, options)
		}
		return host.ServeStdio(asLocalUser(cmd.Context()), p, os.Stdin, os.Stdout)
	}
	return cmd
}

// asLocalUser gives the audit log the name of the local account. That user has no subject, so
// only the rules for everyone apply.
func asLocalUser(ctx context.Context) context.Context {
	account, _ := user.Current()
	return policy.NewContext(ctx, policy.User{Name: cmp.Or(account, &user.User{}).Username})
}
