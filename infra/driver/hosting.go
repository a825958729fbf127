package driver

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/unicornrentals/infra/mcpgateway"
)

// maxNetworkIDs is the most subnets, and the most security groups, that a Runtime takes.
const maxNetworkIDs = 16

// Hosting holds the settings that any server on AgentCore has.
type Hosting struct {
	Subnets, SecurityGroups []string
	Versions                []string // of MCP; see [Rollout.Hosting]
	AlarmEmail              string
}

// Settings declares them.
func (h *Hosting) Settings() Settings {
	version := Kind{
		Name:  "one of " + strings.Join(mcpgateway.AllVersions, ", "),
		Valid: func(text string) bool { return slices.Contains(mcpgateway.AllVersions, text) },
	}
	return Settings{{
		Flag: "subnet", List: &h.Subnets, Commas: true, Protects: true,
		Kind:  Pattern("a subnet's id, such as subnet-0123456789abcdef0", `subnet-[0-9a-f]{8,17}`),
		Usage: "run the server in your VPC, in the subnet with this `ID`; repeat it to give the whole list",
	}, {
		Flag: "security-group", List: &h.SecurityGroups, Commas: true,
		Kind:  Pattern("a security group's id, such as sg-0123456789abcdef0", `sg-[0-9a-f]{8,17}`),
		Usage: "the `ID` of a security group for the server; likewise",
	}, {
		Flag: "mcp-version", List: &h.Versions, Commas: true, Kind: version,
		Usage: "a `VERSION` of MCP for the Gateway to speak; likewise (a new Gateway's default: all before " + mcpgateway.StatelessVersion + ")",
	}, {
		Flag: "alarm-email", Text: &h.AlarmEmail, Kind: Email, Protects: true,
		Usage: "send alarms to this `ADDRESS`",
	}}
}

func (h *Hosting) check() error {
	switch {
	case (len(h.Subnets) == 0) != (len(h.SecurityGroups) == 0):
		return errors.New("--subnet and --security-group go together: give both, or leave the VPC with --subnet none")
	case max(len(h.Subnets), len(h.SecurityGroups)) > maxNetworkIDs:
		return fmt.Errorf("a Runtime takes at most %d subnets and %[1]d security groups", maxNetworkIDs)
	}
	return nil
}

// Hosting returns the settings with the Versions filled in. Unless the operator has chosen some, a
// Gateway that stays keeps those that it has: some accounts cannot change them, and clients may
// depend on them. A change to or from sign-in makes a new Gateway.
func (r *Rollout) Hosting(signIn bool) Hosting {
	h := *r.deployment.Hosting
	hadSignIn := r.Server[OutputIssuer] != ""
	switch {
	case len(h.Versions) > 0:
	case r.Server[OutputGateway] == "" || hadSignIn != signIn:
		h.Versions = mcpgateway.DefaultVersions
	case r.Server[OutputVersions] == "": // a stack without this output was made with them all
		h.Versions = mcpgateway.AllVersions
	default:
		h.Versions = strings.Fields(r.Server[OutputVersions])
	}
	return h
}

// Apply puts the settings into the construct's props.
func (h Hosting) Apply(props *mcpgateway.Props) {
	props.Versions, props.AlarmEmail = h.Versions, h.AlarmEmail
	if len(h.Subnets) > 0 {
		props.Network = &mcpgateway.Network{SubnetIDs: h.Subnets, SecurityGroupIDs: h.SecurityGroups}
	}
}
