package main

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"

	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/mcpgateway"
	"example.com/unicornrentals/toolproxy/internal/proxy"
)

const target = "team"

// instructions take the Gateway's prefix.
const instructions = "Find one of the team's tools with %[1]sdiscover_tools. Run it with %[1]sread_tool if it only reads, " +
	"and otherwise with %[1]scall_tool."

// auditQuery groups by user as well as name, since only the subject is unique.
const auditQuery = `filter msg = "call"
| stats count(*) as calls, max(ms) as slowest_ms by user, name, tool, outcome
| sort calls desc`

// synthStacks writes the stacks' templates into the folder assembly.
func synthStacks(release Release, assembly string) error {
	return cdkgo.Synth(assembly, func(cdk awscdk.App) {
		stack := func(name, description string) awscdk.Stack {
			return cdkgo.NewStack(cdk, name, "toolproxy: "+description, release.Account, release.Region)
		}
		deployment, provider := release.Deployment, release.Settings.Provider
		if provider.Issuer == "" {
			provider.Issuer, provider.ClientID = newUserPool(stack(deployment.UserStack(), "the people who may sign in"), release)
		}
		driver.AddRepository(stack(deployment.ImageStack(), "the proxy's images"), string(deployment))
		proxyStack := stack(deployment.ProxyStack(), "the Gateway, the proxy and the developer role")
		newProxy(proxyStack, release, provider)
		newDeveloperRole(proxyStack, provider, release.Settings.DeveloperPolicies)
		cdkgo.Output(proxyStack, OutputClient, &provider.ClientID)
	})
}

func newProxy(stack awscdk.Stack, release Release, provider Provider) {
	settings, prefix := release.Settings, mcpgateway.ToolPrefix(target)
	id := releaseID(release.ImageTag, provider.GroupsClaim, settings.Secret)
	environment := map[string]*string{
		"TOOLPROXY_RELEASE":      &id,
		"TOOLPROXY_ISSUER":       &provider.Issuer,
		"TOOLPROXY_CLIENT_ID":    &provider.ClientID,
		"TOOLPROXY_AUDIENCE":     &provider.Audience,
		"TOOLPROXY_GROUPS_CLAIM": &provider.GroupsClaim,
		"TOOLPROXY_SECRETS":      &settings.Secret,
	}
	maps.DeleteFunc(environment, func(_ string, value *string) bool { return *value == "" })
	props := mcpgateway.Props{
		Name:         string(release.Deployment),
		ImageTag:     release.ImageTag,
		Environment:  environment,
		Target:       target,
		Instructions: fmt.Sprintf(instructions, prefix),
		Streaming:    true,
		Sessions:     true,
		Headers:      map[string]string{proxy.ReleaseHeader: id},

		InterceptorCode: release.Interceptor,
		SignIn:          &mcpgateway.SignIn{Issuer: provider.Issuer, Audience: provider.Audience, ClientID: provider.ClientID},
		RefusedOutcome:  "denied",
		Audited:         true,
	}
	settings.Apply(&props)
	server := mcpgateway.New(stack, "Server", props)
	driver.AddOutputs(server)

	attach(server.Role, settings.Policies)
	if settings.Secret != "" {
		server.AllowSecret(settings.Secret)
	}
	awslogs.NewCfnQueryDefinition(stack, new("AuditQuery"), &awslogs.CfnQueryDefinitionProps{
		Name:          new(release.Deployment.AuditQuery()),
		QueryString:   new(auditQuery),
		LogGroupNames: &[]any{server.Log.LogGroupName()},
	})
}

// releaseID is a digest of all that decides, within a microVM, what its user may do.
func releaseID(parts ...string) string {
	digest := sha256.Sum256([]byte(strings.Join(parts, "\n")))
	return hex.EncodeToString(digest[:8])
}

func attach(role awsiam.Role, policies []string) {
	for _, arn := range policies {
		role.AddManagedPolicy(awsiam.ManagedPolicy_FromManagedPolicyArn(role, &arn, &arn))
	}
	if len(policies) > 0 {
		cdkgo.SuppressNag(role, "IAM4", "The operator chose these policies.")
	}
}
