package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/spf13/cobra"

	"example.com/unicornrentals/businesslambda"
	"example.com/unicornrentals/businesslambda/fleetfile"
	"example.com/unicornrentals/businesslambda/rental"
	"example.com/unicornrentals/businesslambda/sqlitestore"
	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/preview"
	"example.com/unicornrentals/mcpapp/signin"
	"example.com/unicornrentals/mcpserver"
	"example.com/unicornrentals/widgets"
)

type serveFlags struct {
	addr, data, publicURL string
	stdio                 bool
	signIn                signin.Config
}

func newServeCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the whole App, with a page to preview it",
		Long: `Serves MCP at /mcp and a preview page at /, with the rentals kept in SQLite.
A new data folder gets six unicorns.`,
		Example: `  unicorn serve
  unicorn serve --public-url https://my-tunnel.example.com
  unicorn serve --issuer https://login.example.com --audience http://127.0.0.1:8000/mcp`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.addr, "addr", cmp.Or(os.Getenv("LISTEN_ADDR"), "127.0.0.1:8000"), "the `address` to listen on; LISTEN_ADDR sets the default")
	flags.StringVar(&f.data, "data", defaultDataDir(), "the `folder` for the data")
	flags.StringVar(&f.publicURL, "public-url", "", "admit requests through a tunnel at this `URL`")
	flags.BoolVar(&f.stdio, "stdio", false, "serve a desktop host on standard input and output instead")
	flags.StringVar(&f.signIn.Issuer, "issuer", "", "require sign-in with the OpenID Connect provider at this `URL`")
	flags.StringVar(&f.signIn.Audience, "audience", "", "the `audience` that tokens must name, usually this server's MCP URL")
	flags.StringVar(&f.signIn.Scope, "scope", "", "a `scope` that tokens must have")
	for _, httpOnly := range []string{"addr", "public-url", "issuer", "audience", "scope"} {
		cmd.MarkFlagsMutuallyExclusive("stdio", httpOnly)
	}
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) error {
	ctx, stderr := cmd.Context(), cmd.ErrOrStderr()
	verifier, err := signin.New(f.signIn)
	if err != nil {
		return err
	}
	if verifier == nil && cmd.Flags().Changed("issuer") { // as when a shell variable is unset
		return errors.New("sign-in needs an issuer, and --issuer is empty")
	}
	public, err := mcpapp.ParsePublicURL(f.publicURL)
	if err != nil {
		return err
	}

	if f.data == "" {
		return errNoDataFolder
	}
	store, err := sqlitestore.Open(ctx, f.data)
	if err != nil {
		return err
	}
	defer store.Close()
	service := rental.NewService(store, time.Now)
	if _, err := service.Seed(ctx, fleetfile.Starter()); err != nil {
		return err
	}
	// The handler's log is discarded: in one process it would only repeat the MCP server's line
	// for each call.
	rentals := businesslambda.NewClient(businesslambda.NewHandler(service, slog.New(slog.DiscardHandler)))
	slog.SetDefault(slog.New(slog.NewJSONHandler(stderr, nil)))

	if f.stdio {
		fmt.Fprintf(stderr, "Unicorn Rentals is on stdio, with its data in %s\n", f.data)
		return mcpapp.ServeStdio(ctx, mcpserver.New(rentals, mcpserver.Options{}).Server, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return f.serveHTTP(cmd, rentals, public, verifier)
}

// serveHTTP serves MCP, the preview and the pictures. public and verifier may be nil.
func (f *serveFlags) serveHTTP(cmd *cobra.Command, rentals *businesslambda.Client, public *url.URL, verifier *signin.Verifier) error {
	listener, err := net.Listen("tcp", f.addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	local := localURL(listener.Addr().(*net.TCPAddr))
	origin := cmp.Or(public, local)
	app := mcpserver.New(rentals, mcpserver.Options{Pictures: origin.JoinPath("pictures"), SignIn: verifier != nil})

	pages := http.NewServeMux()
	pages.Handle("/", preview.Handler(mcpapp.Path))
	pages.Handle("GET /pictures/", http.StripPrefix("/pictures", http.FileServerFS(widgets.Pictures)))

	stderr := cmd.ErrOrStderr()
	fmt.Fprintf(stderr, "Unicorn Rentals is running.\n  Preview  %s/\n  MCP      %s%s\n", local, local, mcpapp.Path)
	if public != nil {
		fmt.Fprintf(stderr, "  Public   %s%s\n", public, mcpapp.Path)
	}
	fmt.Fprintf(stderr, "  Data     %s\n", f.data)
	handler := mcpapp.NewHandler(app.Server, &mcpapp.HTTPOptions{PublicURL: public, SignIn: verifier, Pages: pages})
	return mcpapp.Serve(cmd.Context(), listener, handler)
}

func localURL(addr *net.TCPAddr) *url.URL {
	if addr.IP.IsUnspecified() {
		addr = &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: addr.Port}
	}
	return &url.URL{Scheme: "http", Host: addr.String()}
}
