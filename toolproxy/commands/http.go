package commands

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"

	"github.com/spf13/cobra"

	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/signin"
	"example.com/unicornrentals/toolproxy/internal/host"
	"example.com/unicornrentals/toolproxy/internal/policy"
	"example.com/unicornrentals/toolproxy/internal/proxy"
)

// maxRequestBytes is more than the 6 MB that AgentCore Gateway carries. It is less than the
// limit on stdio, because a request's body is read before its token is checked.
const maxRequestBytes = 8 << 20

type httpFlags struct {
	addr, publicURL string
	signIn          signin.Config
	groupsClaims    []string
	gateway         bool
	release         string
}

func addHTTPFlags(cmd *cobra.Command) *httpFlags {
	f, flags := &httpFlags{}, cmd.Flags()
	flags.StringVar(&f.addr, "http", "", "serve /mcp at `ADDR`, such as 127.0.0.1:8000; beyond loopback it needs --issuer")
	flags.StringVar(&f.signIn.Issuer, "issuer", "", "accept the access tokens of the OpenID Connect provider at `URL`")
	flags.StringVar(&f.signIn.Audience, "audience", "", "accept only tokens for this `AUDIENCE`")
	flags.StringVar(&f.signIn.ClientID, "client-id", "", "accept only tokens issued to this `CLIENT`; Cognito's have no audience")
	flags.StringSliceVar(&f.groupsClaims, "groups-claim", []string{"groups", "cognito:groups"}, "the `CLAIM` that holds a user's groups")
	flags.StringVar(&f.publicURL, "public-url", "", "the `URL` at which users reach the proxy through a load balancer or tunnel")
	flags.BoolVar(&f.gateway, "gateway", false, "run behind AgentCore Gateway, which keeps one tool list for everyone")
	flags.StringVar(&f.release, "release", "", "with --gateway, serve nobody once the gateway names another `RELEASE` than this; a deploy sets it")
	return f
}

func (f *httpFlags) options() (*mcpapp.HTTPOptions, error) {
	options := &mcpapp.HTTPOptions{BehindGateway: f.gateway, MaxRequestBytes: maxRequestBytes}
	var err error
	if options.SignIn, err = signin.New(f.signIn); err != nil {
		return nil, fmt.Errorf("%w (give --issuer, with --audience or --client-id)", err)
	}
	if options.PublicURL, err = mcpapp.ParsePublicURL(f.publicURL); err != nil {
		return nil, fmt.Errorf("--public-url: %w", err)
	}
	return options, nil
}

func (f *httpFlags) serve(ctx context.Context, p *proxy.Proxy, options *mcpapp.HTTPOptions) error {
	addr, err := net.ResolveTCPAddr("tcp", f.addr)
	if err != nil {
		return fmt.Errorf("--http: %w", err)
	}
	if options.SignIn == nil && (!addr.IP.IsLoopback() || options.BehindGateway || options.PublicURL != nil) {
		return errors.New("anyone who reached this address could run your tools: give --issuer with --audience or --client-id, or serve only 127.0.0.1")
	}
	listener, err := net.ListenTCP("tcp", addr)
	if err != nil {
		return err
	}
	endpoint := host.NewEndpoint(p, options.BehindGateway)
	answer := func(w http.ResponseWriter, r *http.Request, body []byte) {
		ctx := proxy.CheckRelease(f.identify(r.Context()), f.release, r.Header)
		endpoint.Serve(w, r.WithContext(ctx), body)
	}
	p.Index()
	slog.Info("serving", "url", "http://"+listener.Addr().String()+mcpapp.Path)
	return mcpapp.Serve(ctx, listener, mcpapp.NewHandlerFunc(answer, options))
}

// identify tells the proxy who the verified user is. The token itself is not passed on.
func (f *httpFlags) identify(ctx context.Context) context.Context {
	verified, ok := signin.UserFrom(ctx)
	if !ok {
		return ctx
	}
	user := policy.User{Subject: verified.Subject, Groups: verified.Claim(f.groupsClaims...)}
	if names := verified.Claim("email", "preferred_username", "username"); len(names) > 0 {
		user.Name = names[0]
	}
	return policy.NewContext(ctx, user)
}
