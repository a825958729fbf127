package deploy

import (
	"context"

	"github.com/aws/aws-cdk-go/awscdk/v2"

	"example.com/unicornrentals/infra/allowlist"
	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/firewall"
	"example.com/unicornrentals/infra/frontdoor"
)

// What the server's stack needs of the edge stack. CloudFormation's exports do not cross Regions, so
// each is an output of the one, which the deploy hands to the other as a parameter of the same name.
const (
	edgeCertificate = "EdgeCertificateArn"
	edgeWebACL      = "EdgeWebAclArn"
	edgeOpenAIRef   = "EdgeOpenAIRanges"
	edgeOpenAIARN   = "EdgeOpenAIRangesArn"
	edgePassesRef   = "EdgePasses"
)

var edgeNames = []string{edgeCertificate, edgeWebACL, edgeOpenAIRef, edgeOpenAIARN, edgePassesRef}

// edgeValues are keyed by those names.
type edgeValues map[string]*string

func allowlistValues(list *firewall.Allowlist) edgeValues {
	return edgeValues{edgeOpenAIRef: list.OpenAI.Ref(), edgeOpenAIARN: list.OpenAI.AttrArn(), edgePassesRef: list.Passes.Ref()}
}

func addEdge(stack awscdk.Stack, release Release) {
	edge := frontdoor.NewEdge(stack, *stack.StackName(), release.Settings.Site, release.Settings.allowedRanges())
	values := allowlistValues(edge.Allowlist)
	values[edgeCertificate], values[edgeWebACL] = edge.CertificateARN, edge.WebACLARN
	for _, name := range edgeNames {
		cdkgo.Output(stack, name, values[name])
	}
}

func edgeParameters(stack awscdk.Stack) edgeValues {
	values := edgeValues{}
	for _, name := range edgeNames {
		values[name] = awscdk.NewCfnParameter(stack, &name, nil).ValueAsString()
	}
	return values
}

func (d *deployment) edgeStack(r *driver.Rollout) (*driver.Account, string) {
	return r.Account.In(allowlist.CloudFrontRegion), d.name().EdgeStack(r.Account.Config.Region)
}

// findEdge looks for the edge stack even if no domain is set, as a failed run may have left one.
func (d *deployment) findEdge(ctx context.Context, r *driver.Rollout) error {
	account, stack := d.edgeStack(r)
	outputs, err := account.Outputs(ctx, stack)
	d.hasEdge = outputs != nil
	hadDomain := r.Saved.Get("domain") != "" || r.Server[driver.OutputGatewayURL] != ""
	if d.settings.Domain == "" && !hadDomain {
		return ctx.Err() // a company may forbid us-east-1, which a deployment with no domain does not need
	}
	return err
}

func (d *deployment) deployEdge(ctx context.Context, r *driver.Rollout) (err error) {
	account, stack := d.edgeStack(r)
	if err := account.Bootstrap(ctx); err != nil {
		return err
	}
	r.ServerParameters, err = account.DeployStack(ctx, r.Assembly, stack, nil)
	return err
}

func (d *deployment) edgeIsObsolete(*driver.Rollout) bool {
	return d.hasEdge && d.settings.Domain == ""
}

func (d *deployment) removeEdge(ctx context.Context, r *driver.Rollout) error {
	account, stack := d.edgeStack(r)
	return account.DeleteStack(ctx, stack)
}
