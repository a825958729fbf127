package deploy

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/frontdoor"
)

// Settings are those that every App has.
type Settings struct {
	Allow []string // CIDR ranges

	// With neither an Issuer nor Cognito, everyone is a guest.
	Cognito, Issuer string
	Audience        string // empty for the App's URL
	Scope           string

	frontdoor.Site // with no Domain, hosts use the Gateway's own URL
	driver.Hosting

	ServiceURL, ServiceSecret string
	Traces                    bool
}

// NewPool is the value of --cognito that asks for a user pool of the deployment's own.
const NewPool = "new"

// SignIn reports whether callers need a token.
func (s Settings) SignIn() bool { return s.Issuer != "" || s.Cognito != "" }

var (
	poolKind   = driver.Pattern(`"new" or a user pool's id, such as us-east-1_AbCdEf123`, NewPool+`|[a-z]+(-[a-z]+)+-\d_[0-9A-Za-z]+`)
	zoneKind   = driver.Pattern("a hosted zone's id, such as Z0123456789ABCDEFGHIJ", `[0-9A-Z]{1,32}`)
	domainName = driver.Pattern("", `([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*[a-z0-9]`)
	domainKind = driver.Kind{
		// A certificate's first name can be no longer.
		Name:  "a name of up to 64 characters, such as app.example.com, with no https:// or path",
		Valid: func(text string) bool { return len(text) <= 64 && domainName.Valid(text) },
	}
	serviceKind = driver.Kind{Name: "an http or https URL, with no password or query", Valid: func(text string) bool {
		u, err := url.Parse(text)
		return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Hostname() != "" && u.User == nil &&
			driver.Word("").Valid(text) && !strings.ContainsAny(text, "?#")
	}}
)

func (s *Settings) declare(service bool) driver.Settings {
	var serviceSettings driver.Settings
	if service {
		serviceSettings = driver.Settings{{
			Flag: "service-url", Text: &s.ServiceURL, Kind: serviceKind,
			Usage: "the `URL` of the service that the tools call, with its base path",
		}, {
			Flag: "service-secret", Text: &s.ServiceSecret, Kind: driver.Secret,
			Usage: "the `NAME` of the Secrets Manager secret that holds the credential for that service",
		}}
	}
	return slices.Concat(serviceSettings, driver.Settings{{
		Flag: "allow", List: &s.Allow, Commas: true, Kind: rangeKind,
		Usage: "admit a `CIDR` range or an address besides ChatGPT's and Claude's",
	}, {
		Flag: "disallow", List: new([]string), Commas: true, OnlyFlag: true,
		Usage: "take back a `CIDR` that --allow gave",
	}, {
		Flag: "cognito", Text: &s.Cognito, Kind: poolKind,
		Usage: "require sign-in with the Cognito user pool that has this `ID`, or with a \"new\" one",
	}, {
		Flag: "issuer", Text: &s.Issuer, Kind: driver.Issuer,
		Usage: "require sign-in with the OIDC provider at this `URL`",
	}, {
		Flag: "audience", Text: &s.Audience, Kind: driver.Word("one audience"),
		Usage: "the `AUDIENCE` that its tokens must have (default: the App's URL)",
	}, {
		Flag: "scope", Text: &s.Scope, Kind: driver.Word("one scope"), Protects: true,
		Usage: "a `SCOPE` that its tokens must have",
	}, {
		Flag: "domain", Text: &s.Domain, Kind: domainKind,
		Usage: "serve the App at this `NAME`, and nowhere else",
	}, {
		Flag: "hosted-zone", Text: &s.HostedZoneID, Kind: zoneKind,
		Usage: "the `ID` of the Route 53 zone that holds that name",
	}, {
		Flag: "chatgpt-token", Text: &s.ChatGPTToken, Kind: driver.Word("the token that OpenAI shows"),
		Usage: "the `TOKEN` by which OpenAI verifies that the name is yours",
	}, {
		Flag: "traces", Switch: &s.Traces,
		Usage: "send OpenTelemetry spans to X-Ray; --traces=false stops that",
	}}, s.Settings())
}

// merge applies the flags to the saved settings. Whatever belonged to a setting goes with it.
func merge(saved, flags driver.Values) (driver.Values, error) {
	sets := func(flag string) bool { return flags[flag] != nil && !flags.Removes(flag) }
	if flags.Removes("issuer") || sets("cognito") {
		saved = saved.Without("issuer", "audience", "scope")
	}
	if sets("issuer") {
		saved = saved.Without("cognito")
	}
	if flags.Removes("domain") {
		saved = saved.Without("hosted-zone", "chatgpt-token")
	}

	changes := flags.Without("disallow")
	allowed, err := changeAllowed(saved["allow"], flags["allow"], flags["disallow"])
	changes["allow"] = allowed
	// Take both as the AWS CLI prints them.
	if sets("domain") {
		changes["domain"] = []string{strings.TrimSuffix(strings.ToLower(flags.Get("domain")), ".")}
	}
	if sets("hosted-zone") {
		changes["hosted-zone"] = []string{strings.TrimPrefix(flags.Get("hosted-zone"), "/hostedzone/")}
	}
	return saved.With(changes), err
}

func (d *deployment) checkSettings() error {
	s := d.settings
	switch {
	case s.Issuer != "" && s.Cognito != "":
		return errors.New("give --cognito or --issuer, not both")
	case s.Issuer == "" && s.Audience+s.Scope != "":
		return errors.New("--audience and --scope need --issuer")
	case (s.Domain == "") != (s.HostedZoneID == ""):
		return errors.New("--domain and --hosted-zone go together")
	case s.Domain == "" && s.ChatGPTToken != "":
		return errors.New("--chatgpt-token needs --domain")
	case s.ServiceURL == "" && d.app.Service && !d.flags.DryRun:
		return errors.New("give --service-url URL: the service that the tools call")
	case s.ServiceURL != "":
		return s.checkServiceURL()
	}
	return nil
}
