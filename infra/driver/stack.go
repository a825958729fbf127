package driver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/smithy-go"
)

// cdkCLI must be no older than the CDK library in go.mod: raise the two together.
const cdkCLI = "aws-cdk@2.1149.0"

// Outputs are a stack's outputs by name.
type Outputs map[string]string

// Bootstrap creates the bucket and roles that the CDK deploys with, once for each Region:
// https://docs.aws.amazon.com/cdk/v2/guide/bootstrapping.html. An existing bootstrap is left
// alone, since organisations customise theirs.
func (a *Account) Bootstrap(ctx context.Context) error {
	version, err := a.Parameter(ctx, "/cdk-bootstrap/hnb659fds/version") // hnb659fds is the CDK's default qualifier
	if version != "" || err != nil {
		return err
	}
	return a.cdk(ctx, "bootstrap", fmt.Sprintf("aws://%s/%s", a.ID, a.Config.Region))
}

// DeployStack creates or updates one stack of an assembly.
func (a *Account) DeployStack(ctx context.Context, assembly, stack string, parameters map[string]string) (Outputs, error) {
	if _, err := a.waitForStack(ctx, stack); err != nil {
		return nil, err
	}
	args := []string{"deploy", stack, "--app", assembly, "--exclusively", "--require-approval", "never", "--progress", "events"}
	for name, value := range parameters {
		args = append(args, "--parameters", name+"="+value)
	}
	if err := a.cdk(ctx, args...); err != nil {
		return nil, err
	}
	return a.Outputs(ctx, stack)
}

// Outputs returns nil if there is no such stack, and an empty map for one that was never completed.
func (a *Account) Outputs(ctx context.Context, stack string) (Outputs, error) {
	found, err := a.waitForStack(ctx, stack)
	if found == nil || err != nil {
		return nil, err
	}
	outputs := Outputs{}
	for _, output := range found.Outputs {
		outputs[aws.ToString(output.OutputKey)] = aws.ToString(output.OutputValue)
	}
	return outputs, nil
}

// DeleteStack does nothing if there is no such stack.
func (a *Account) DeleteStack(ctx context.Context, stack string) error {
	found, err := a.waitForStack(ctx, stack)
	if found == nil || err != nil {
		return err
	}
	if _, err := cloudformation.NewFromConfig(a.Config).DeleteStack(ctx, &cloudformation.DeleteStackInput{StackName: &stack}); err != nil {
		return err
	}
	found, err = a.waitForStack(ctx, stack)
	if found == nil || err != nil {
		return err
	}
	return fmt.Errorf("%s is %s: %s", stack, found.StackStatus, aws.ToString(found.StackStatusReason))
}

// waitForStack describes a stack once CloudFormation has finished working on it. CloudFormation
// may still be busy with a deploy that was interrupted. The result is nil if there is no such
// stack.
func (a *Account) waitForStack(ctx context.Context, stack string) (found *types.Stack, err error) {
	client := cloudformation.NewFromConfig(a.Config)
	err = a.WaitFor(ctx, stack, time.Hour, func() (string, error) {
		found = nil
		described, err := client.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &stack})
		if apiErr, ok := errors.AsType[smithy.APIError](err); ok && strings.Contains(apiErr.ErrorMessage(), "does not exist") {
			return "", nil
		}
		if err != nil {
			return "", err
		}
		found = &described.Stacks[0]
		// A stack in review waits for a change set to be run, not for CloudFormation.
		status := found.StackStatus
		if strings.HasSuffix(string(status), "_IN_PROGRESS") && status != types.StackStatusReviewInProgress {
			return string(status), nil
		}
		return "", nil
	})
	return found, err
}

// cdk runs the CDK's command line, which npx downloads on first use.
func (a *Account) cdk(ctx context.Context, args ...string) error {
	// Run it in an empty folder, so that it reads no cdk.json of the operator's.
	dir, err := os.MkdirTemp("", "cdk")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	cli := exec.CommandContext(ctx, "npx", append([]string{"--yes", cdkCLI, "--no-notices"}, args...)...)
	cli.Dir = dir
	cli.Stdout, cli.Stderr = a.console.Out, a.console.Out
	cli.WaitDelay = time.Second
	cli.Env = append(os.Environ(), "AWS_REGION="+a.Config.Region, "CDK_DISABLE_CLI_TELEMETRY=true")
	if err := cli.Run(); err != nil {
		return fmt.Errorf("cdk %s: %w; its output above gives the cause", args[0], err)
	}
	return nil
}
