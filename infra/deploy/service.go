package deploy

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"path"
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/jsii-runtime-go"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/internal/loopback"
)

func (s Settings) checkServiceURL() error {
	service, _ := url.Parse(s.ServiceURL) // its kind has parsed it
	switch {
	case loopback.IsHost(service.Hostname()):
		return fmt.Errorf("--service-url %s: on AWS that address is the server's own microVM", s.ServiceURL)
	case service.Scheme == "http" && len(s.Subnets) == 0:
		return fmt.Errorf("--service-url %s: users' data would cross the internet unencrypted. Use https, or --subnet for a private service", s.ServiceURL)
	}
	return nil
}

// printDryRunSummary names the one setting that a dry run does without, and a deploy does not.
func (d *deployment) printDryRunSummary(r *driver.Rollout) {
	if d.app.Service && d.settings.ServiceURL == "" {
		r.Console.Printf("These templates have no SERVICE_URL. A deploy needs --service-url, unless the stage has saved one.")
	}
}

// warnOfPlainHTTP asks once about an http service whose name does not show that it is private. A
// subnet with NAT reaches the internet too, and the deploy cannot see the VPC's own DNS.
func (d *deployment) warnOfPlainHTTP(r *driver.Rollout) {
	address := d.settings.ServiceURL
	service, _ := url.Parse(address)
	if service.Scheme == "http" && !isPrivateHost(service.Hostname()) && address != r.Saved.Get("service-url") {
		r.Warn("Users' data and the App's credential will go unencrypted to %s. That is safe only if it is inside your network.", service.Hostname())
	}
}

func isPrivateHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsPrivate()
	}
	return slices.Contains([]string{"", ".internal", ".local"}, path.Ext(host))
}

// addService tells the server where its service is, and lets it read the credential.
func (s *Stack) addService() {
	settings := s.Release.Settings
	if service, _ := url.Parse(settings.ServiceURL); service.Scheme == "http" {
		s.Setenv("SERVICE_PLAIN_HTTP", "true") // checkServiceURL allows that only in a VPC
	}
	if settings.ServiceURL != "" {
		s.Setenv("SERVICE_URL", settings.ServiceURL)
	}
	if settings.ServiceSecret == "" {
		return
	}
	s.Setenv("SERVICE_SECRET", settings.ServiceSecret)
	s.Server.AllowSecret(settings.ServiceSecret)
	// Companies often encrypt a secret with a key of their own. This right works only for a secret that
	// the role may read: https://docs.aws.amazon.com/secretsmanager/latest/userguide/security-encryption.html.
	s.Server.Role.AddToPolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Actions:   jsii.Strings("kms:Decrypt"),
		Resources: jsii.Strings("*"),
		Conditions: &map[string]any{
			"StringEquals": map[string]any{"kms:ViaService": "secretsmanager." + *s.Stack.Region() + ".amazonaws.com"},
		},
	}))
}

// checkSecret makes sure that the service's secret exists. It does not read the value.
func (d *deployment) checkSecret(ctx context.Context, r *driver.Rollout) error {
	name := d.settings.ServiceSecret
	secret, err := secretsmanager.NewFromConfig(r.Account.Config).DescribeSecret(ctx, &secretsmanager.DescribeSecretInput{SecretId: &name})
	switch {
	case err != nil:
		return fmt.Errorf("--service-secret %s: %w", name, err)
	case secret.DeletedDate != nil:
		return fmt.Errorf("--service-secret %s: that secret is marked for deletion", name)
	}
	return nil
}

// needs returns what the server must be able to reach from a VPC. The service itself is taken to be
// in that network: the deploy's last step would show otherwise.
func (d *deployment) needs() (needs driver.Needs) {
	if d.app.Calls != nil {
		needs.Services = d.app.Calls()
	}
	if d.settings.ServiceSecret != "" {
		needs.Services = append(needs.Services, "secretsmanager")
	}
	if d.settings.Traces {
		needs.Services = append(needs.Services, "xray")
	}
	if d.settings.SignIn() {
		needs.Internet = "the keys with which tokens are checked"
	}
	return needs
}
