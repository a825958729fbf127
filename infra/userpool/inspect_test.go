package userpool_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/jsii-runtime-go"

	"example.com/unicornrentals/infra/userpool"
	"example.com/unicornrentals/internal/testkit/cognitotest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

func TestMain(m *testing.M) {
	defer jsii.Close() // linking the CDK is enough to make a temporary folder
	m.Run()
}

const company = "us-east-1_Company"

var tides = userpool.App{Name: "tides-dev", URL: "https://tides.example.com/mcp"}

type (
	properties = cognitotest.Properties
	resources  = []cognitotest.Resource
)

func configFor(t *testing.T, service *cognitotest.Service) aws.Config {
	return testenv.Must(config.LoadDefaultConfig(t.Context(), config.WithBaseEndpoint(service.URL)))
}

func resource(kind, id string, with properties) cognitotest.Resource {
	with["UserPoolId"] = company
	return cognitotest.Resource{Type: kind, ID: id, Properties: with}
}

func domain(name string, version int) cognitotest.Resource {
	with := properties{"Domain": name, "ManagedLoginVersion": version}
	if strings.Contains(name, ".") {
		with["CustomDomainConfig"] = properties{}
	}
	return resource(cognitotest.Domain, name, with)
}

func policy(name, client string, patterns ...string) cognitotest.Resource {
	return resource(cognitotest.Policy, name, properties{"PolicyName": name, "ClientId": client, "URLPatterns": patterns})
}

func policies(count int) (made resources) {
	for i := range count {
		made = append(made, policy(fmt.Sprint("partner", i), "web", fmt.Sprintf("https://partner%d.example.com/*", i)))
	}
	return made
}

func provider(name, kind string, details properties) cognitotest.Resource {
	return resource(cognitotest.IdentityProvider, name, properties{"ProviderName": name, "ProviderType": kind, "ProviderDetails": details})
}

// inspect looks at a pool that has the app clients "web" and "robot", and the given settings and resources.
func inspect(t *testing.T, settings properties, contents resources) (*userpool.Existing, error) {
	t.Helper()
	pool := cognitotest.Resource{Type: cognitotest.Pool, ID: company, Properties: properties{"AdminCreateUserConfig": properties{"AllowAdminCreateUserOnly": true}}}
	maps.Copy(pool.Properties, settings)
	web := resource(cognitotest.Client, "web", properties{
		"AllowedOAuthFlows": []string{"code"}, "AllowedOAuthScopes": []string{"openid"}, "CallbackURLs": []string{"https://example.com"},
	})
	robot := resource(cognitotest.Client, "robot", properties{"AllowedOAuthFlows": []string{"client_credentials"}})
	service := cognitotest.Start(t)
	testenv.Must(0, service.Deploy("company", append(resources{pool, web, robot}, contents...)...))
	return userpool.Inspect(t.Context(), configFor(t, service), company, tides)
}

var (
	login  = domain("login", 2)
	claude = userpool.HostPatterns[0]
)

func TestWhatAPoolLacksIsNamed(t *testing.T) {
	for name, test := range map[string]struct {
		settings properties
		contents resources
		want     []string
	}{
		"no domain":               {nil, nil, []string{"no domain"}},
		"several at once":         {properties{"UserPoolTier": "LITE"}, resources{domain("login", 1)}, []string{"Lite plan", "login has the classic hosted UI"}},
		"a classic custom domain": {nil, resources{login, domain("id.example.com", 1)}, []string{"id.example.com has the classic"}},
		"ten policies":            {nil, append(policies(10), login), []string{"10 client metadata policies"}},
		"a wider pattern":         {nil, append(policies(2), login, policy("all", "web", "https://Claude.ai/*")), []string{`"all" has the pattern https://Claude.ai/*, which clashes with ` + claude}},
		"a policy for robots":     {nil, resources{login, policy("robots", "robot", claude)}, []string{`"robots" has the pattern ` + claude}},
		"the URL is taken": {nil, resources{login, resource(cognitotest.ResourceServer, "api", properties{"Name": "api", "Identifier": tides.URL})},
			[]string{`"api" already has the identifier ` + tides.URL}},
	} {
		_, err := inspect(t, test.settings, test.contents)
		for _, phrase := range test.want {
			if err == nil || !strings.Contains(err.Error(), phrase) {
				t.Errorf("%s: got %v, want %q", name, err, phrase)
			}
		}
	}

	config := configFor(t, cognitotest.Start(t))
	for poolID, phrase := range map[string]string{"eu-west-1_Company": "AWS_REGION=eu-west-1", company: "no user pool " + company} {
		if _, err := userpool.Inspect(t.Context(), config, poolID, tides); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", poolID, err, phrase)
		}
	}
}

func TestAPoolGainsOnlyThePatternsThatItLacks(t *testing.T) {
	all := userpool.HostPatterns
	for name, test := range map[string]struct {
		contents resources
		want     []string
	}{
		"nine policies":                    {policies(9), all},
		"nine and the shared one":          {append(policies(9), policy(userpool.SharedName, "web", all...)), all},
		"a policy for one connector":       {resources{policy("one", "robot", "https://chatgpt.com/oauth/Ab12/client.json")}, all},
		"a policy for Claude":              {resources{policy("claude", "web", claude)}, all[1:]},
		"ten, of which one has every host": {append(policies(9), policy("theirs", "web", all...)), nil},
	} {
		found, err := inspect(t, nil, append(test.contents, login))
		if err != nil || !slices.Equal(found.Hosts.Patterns, test.want) || len(found.Warnings) > 0 {
			t.Errorf("%s: %+v, %v", name, found, err)
		}
	}
}

func TestIssuerProvidersAndWarnings(t *testing.T) {
	found := testenv.Must(inspect(t, properties{
		"IssuerConfiguration":   properties{"Type": "UPDATED"},
		"AdminCreateUserConfig": properties{"AllowAdminCreateUserOnly": false},
		"DcrConfiguration":      properties{"EnableStatus": "Enabled", "OpenDcrEnabled": true},
	}, resources{
		login, provider("Staff", "SAML", nil), provider("Portal", "SAML", properties{"IDPInit": "true"}),
		provider("Partners", "OIDC", nil), provider("Google", "Google", nil),
	}))
	if want := "https://issuer-cognito-idp.us-east-1.amazonaws.com/" + company; found.Issuer != want {
		t.Errorf("the issuer is %s", found.Issuer)
	}
	if !slices.Equal(found.Hosts.Providers, []string{"Google", "Partners", "Staff"}) {
		t.Errorf("the sign-in page would offer %q", found.Hosts.Providers)
	}
	if want := []string{"Anyone can sign up", "open registration", "Users of Portal", "a Google account"}; !slices.EqualFunc(found.Warnings, want, strings.Contains) {
		t.Errorf("the warnings are %q", found.Warnings)
	}
}
