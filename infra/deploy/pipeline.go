package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/iam/types"
	"github.com/spf13/cobra"

	"example.com/unicornrentals/infra/allowlist"
	"example.com/unicornrentals/infra/cdkgo"
	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/pipeline"
)

// pipelineCommand sets up the roles that .github/workflows/deploy.yml takes.
func (d *deployment) pipelineCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pipeline OWNER/REPO",
		Short: "Let a GitHub repository show diffs for its pull requests, and deploy every stage from its main branch",
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one repository: ./deploy.sh pipeline OWNER/REPO")
			}
			if err := d.app.check(); err != nil {
				return err
			}
			repository, err := pipeline.ParseRepository(args[0])
			if err != nil {
				return err
			}
			setup := &pipelineSetup{props: pipeline.Props{
				App:         d.app.Name,
				Repository:  repository,
				SeedsTables: d.app.Data != nil && len(d.app.Data.Steps) > 0,
			}}
			return d.flags.RunSteps(command, d.describe(),
				driver.Step{Name: "Look for GitHub's OIDC provider", Run: setup.findProvider},
				driver.Step{Name: "Confirm what is granted", Run: setup.confirm},
				driver.Step{Name: "Write the template", Run: setup.synth},
				driver.BootstrapStep, // which the pipeline's own role may not do
				driver.Step{Name: "Deploy the roles", Run: setup.deploy},
			)
		},
	}
}

// A pipelineSetup holds what the command's steps pass on to each other.
type pipelineSetup struct{ props pipeline.Props }

// stack serves all of the App's stages. No stage's stack has a name that ends like this.
func (s *pipelineSetup) stack() string { return s.props.App + "-pipeline" }

func (s *pipelineSetup) findProvider(ctx context.Context, r *driver.Rollout) error {
	client := iam.NewFromConfig(r.Account.Config)
	list, err := client.ListOpenIDConnectProviders(ctx, nil)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(list.OpenIDConnectProviderList, func(entry types.OpenIDConnectProviderListEntry) bool {
		return strings.HasSuffix(*entry.Arn, ":oidc-provider/"+pipeline.ProviderHost)
	})
	if i < 0 {
		return nil
	}
	s.props.ProviderExists = true
	arn := list.OpenIDConnectProviderList[i].Arn
	provider, err := client.GetOpenIDConnectProvider(ctx, &iam.GetOpenIDConnectProviderInput{OpenIDConnectProviderArn: arn})
	if err != nil {
		return err
	}
	if !slices.Contains(provider.ClientIDList, pipeline.Audience) {
		return fmt.Errorf("the account's provider does not accept the audience %s. Others may depend on it, so add that yourself:\n"+
			"  aws iam add-client-id-to-open-id-connect-provider --client-id %[1]s --open-id-connect-provider-arn %s", pipeline.Audience, *arn)
	}
	return nil
}

func (s *pipelineSetup) confirm(ctx context.Context, r *driver.Rollout) error {
	r.Warn("Whoever can push to the main branch of https://github.com/%s will be able to do all that the CDK can in the account %s, "+
		"which by default is anything. Protect that branch.", s.props.Repository, r.Account.ID)
	r.Warn("Whoever can push any branch to it will be able to read the templates and settings of %s.", s.props.App)
	existing, err := r.Account.Outputs(ctx, s.stack())
	if err != nil {
		return err
	}
	if len(existing) > 0 {
		r.Warn("%s has a pipeline already. If that is another repository's, it loses its roles.", s.props.App)
	}
	return driver.Confirm(ctx, r)
}

func (s *pipelineSetup) synth(_ context.Context, r *driver.Rollout) error {
	account, region := r.Environment()
	return cdkgo.Synth(r.Assembly, func(cdk awscdk.App) {
		pipeline.Define(cdkgo.NewStack(cdk, s.stack(), s.props.App+": the roles of its GitHub workflow", account, region), s.props)
	})
}

func (s *pipelineSetup) deploy(ctx context.Context, r *driver.Rollout) error {
	outputs, err := r.Account.DeployStack(ctx, r.Assembly, s.stack(), nil)
	if err != nil {
		return err
	}
	account, region := r.Environment()
	repository := s.props.Repository
	r.Console.Printf("\nSet these variables of https://github.com/%s, and its workflow starts to run:\n", repository)
	for _, variable := range []struct{ name, value string }{
		{"AWS_REGION", region},
		{"AWS_DIFF_ROLE", outputs[pipeline.OutputDiffRole]},
		{"AWS_DEPLOY_ROLE", outputs[pipeline.OutputDeployRole]},
	} {
		r.Console.Printf("  gh variable set %s --repo %s --body %s", variable.name, repository, variable.value)
	}
	if region != allowlist.CloudFrontRegion {
		r.Console.Printf("\nBefore a stage gets a domain, run once: npx aws-cdk bootstrap aws://%s/%s", account, allowlist.CloudFrontRegion)
	}
	return nil
}
