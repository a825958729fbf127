package deploy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/route53/types"

	"example.com/unicornrentals/infra/driver"
	"example.com/unicornrentals/infra/testkit/deploytest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

var companyTests = accountTests{
	"names what a network lacks":                     networkFaults,
	"takes a network with a way out":                 networkWithWayOut,
	"names what a domain lacks":                      domainFaults,
	"gains, changes and loses a domain":              domainLifecycle,
	"keeps its domain when sign-in comes":            domainWithSignIn,
	"needs us-east-1 only for a domain":              edgeRegionForbidden,
	"checks the quota before a first deploy":         quota,
	"checks that X-Ray takes spans":                  traces,
	"ends with a call, and takes its pass back":      finalCall,
	"with sign-in, gives the command for that call":  finalCallWithSignIn,
	"keeps the versions that a live Gateway speaks":  versions,
	"asks before it removes data that it once had":   formerData,
	"shows a difference without changing anything":   diff,
	"waits until the Gateway has synchronised again": staleSynchronisation,
}

func networkFaults(t *testing.T, a *account) {
	a.app.Calls = func() []string { return []string{"lambda"} }
	unsupported, network := a.NewNetwork("use1-az3"), a.NewNetwork("use1-az1")
	a.refuses([]string{"--subnet", "subnet-01234567", "--security-group", network.Group}, "--subnet", "subnet-01234567")
	a.refuses([]string{"--subnet", network.Subnet, "--security-group", "sg-01234567"}, "--security-group", "sg-01234567")
	a.refuses([]string{"--subnet", network.Subnet, "--security-group", unsupported.Group}, "one VPC", unsupported.VPC+" has "+unsupported.Group)
	a.refuses(unsupported.Flags(), "the zone use1-az3", "use1-az1, use1-az2, use1-az4", "lacks the VPC endpoints")

	ctx, client := t.Context(), network.EC2
	gateway := testenv.Must(client.CreateInternetGateway(ctx, nil)).InternetGateway.InternetGatewayId
	testenv.Must(client.CreateRoute(ctx, &ec2.CreateRouteInput{RouteTableId: &network.Table, DestinationCidrBlock: new("0.0.0.0/0"), GatewayId: gateway}))
	a.refuses(network.Flags(), "an internet gateway gives a Runtime nothing", "endpoints for ecr.api, ecr.dkr, s3, logs, lambda\n")

	network.AddEndpoints("ecr.api", "ecr.dkr", "s3", "logs", "lambda")
	a.refuses(append(network.Flags(), "--traces"), "endpoints for xray\n")
	a.refuses(append(network.Flags(), "--issuer", deploytest.Issuer), "cannot reach the keys")
	a.Succeeds(a.run(network.Flags()...))

	group := testenv.Must(client.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: []string{network.Group}})).SecurityGroups[0]
	testenv.Must(client.RevokeSecurityGroupEgress(ctx, &ec2.RevokeSecurityGroupEgressInput{GroupId: &network.Group, IpPermissions: group.IpPermissionsEgress}))
	a.refuses(nil, "port 443")
	a.Succeeds(a.run("--subnet", "none"), "security-group: none (was "+network.Group)
}

func networkWithWayOut(t *testing.T, a *account) {
	joined, network := a.NewNetwork("use1-az2"), a.NewNetwork("use1-az4")
	transit := testenv.Must(joined.EC2.CreateTransitGateway(t.Context(), nil)).TransitGateway.TransitGatewayId
	testenv.Must(joined.EC2.CreateRoute(t.Context(), &ec2.CreateRouteInput{
		RouteTableId: &joined.Table, DestinationCidrBlock: new("10.0.0.0/8"), TransitGatewayId: transit,
	}))
	a.Succeeds(a.run(joined.Flags()...), "fine if a VPC that it is joined to")

	network.AddNAT()
	a.Answer, a.app.Service = "--yes", true
	a.Succeeds(a.run(append(network.Flags(), "--issuer", deploytest.Issuer, "--service-url", "http://tides.internal")...))
	if got := a.tools.Written.Settings.Subnets; !slices.Equal(got, []string{network.Subnet}) {
		t.Errorf("the subnets are %v", got)
	}

	a.Answer = ""
	a.Succeeds(a.run("--service-url", "http://10.0.0.7:8080/v1"))
	a.refuses([]string{"--service-url", "http://203.0.113.7"}, "unencrypted to 203.0.113.7", "not confirmed")
	a.refuses([]string{"--service-url", "HTTP://tides.example.com"}, "unencrypted to tides.example.com", "not confirmed")
	a.Succeeds(a.run("--service-url", "http://tides.example.com", "--yes"))
	a.Succeeds(a.run()) // it has been confirmed
}

func domainFaults(t *testing.T, a *account) {
	ctx, client, zone := t.Context(), route53.NewFromConfig(a.Moto), a.NewZone("example.com")
	for name, kind := range map[string]types.RRType{"www": types.RRTypeCname, "eu": types.RRTypeNs, "app": types.RRTypeTxt} {
		testenv.Must(client.ChangeResourceRecordSets(ctx, &route53.ChangeResourceRecordSetsInput{HostedZoneId: &zone, ChangeBatch: &types.ChangeBatch{
			Changes: []types.Change{{Action: types.ChangeActionCreate, ResourceRecordSet: &types.ResourceRecordSet{
				Name: new(name + ".example.com."), Type: kind, TTL: new(int64(60)), ResourceRecords: []types.ResourceRecord{{Value: new("example.net")}},
			}}},
		}}))
	}
	private := testenv.Must(client.CreateHostedZone(ctx, &route53.CreateHostedZoneInput{
		Name: new("example.com"), CallerReference: new("private"), HostedZoneConfig: &types.HostedZoneConfig{PrivateZone: true, Comment: new("moto needs one")},
		VPC: &types.VPC{VPCId: new(a.NewNetwork("use1-az1").VPC), VPCRegion: types.VPCRegionUsEast1},
	})).HostedZone.Id

	at := func(domain, zone string) []string { return []string{"--domain", domain, "--hosted-zone", zone} }
	a.refuses(at("app.example.com", "Z404"), "--hosted-zone Z404")
	a.refuses(at("app.example.com", *private), "is private")
	a.refuses(at("app.not-example.com", zone), "does not hold")
	a.refuses(at("www.example.com", zone), "is in use", "CNAME")
	a.refuses(at("app.eu.example.com", zone), "hands eu.example.com to another zone")
	a.Succeeds(a.run(at("App.Example.com.", "/hostedzone/"+zone)...), "GatewayResourceUrl = https://app.example.com/mcp")
}

func domainLifecycle(t *testing.T, a *account) {
	t.Setenv("AWS_REGION", "eu-west-1")
	zone, edge := a.NewZone("example.com"), tides.EdgeStack("eu-west-1")
	a.Succeeds(a.run())
	flags := []string{"--domain", "app.example.com", "--hosted-zone", zone, "--chatgpt-token", "abc"}
	a.refuses(flags, deploytest.GuestURL+" will stop answering")

	a.Answer = "--yes"
	a.StopsAt("cdk bootstrap us-east-1", "Deploy the domain's", func() error { return a.run(flags...) })
	a.StopsAt("cdk deploy "+edge, "Deploy the domain's", func() error { return a.run() })
	a.Succeeds(a.run(), "show_tides answered", "GatewayResourceUrl = https://app.example.com/mcp")
	if a.Stacks[edge].Region != "us-east-1" || a.ChatGPTRanges(a.outputs()) != "198.51.100.0/28" {
		t.Errorf("it did %v, and made %+v", a.Operations, a.Stacks[edge])
	}
	a.Succeeds(a.run("--domain", "tides.example.com"), "https://app.example.com/mcp will stop answering")
	a.diffForetells(a.run, nil)

	a.StopsAt("DeleteStack "+edge, "Remove the old domain's", func() error { return a.run("--domain", "none") })
	a.diffForetells(a.run, nil, edge)
	if a.Stacks[edge] != nil || a.outputs()[driver.OutputURL] != deploytest.GuestURL {
		t.Errorf("the stacks are %v, and the App's outputs %v", a.Stacks, a.outputs())
	}

	a.Succeeds(a.run(flags...))
	a.StopsAt("DeleteStack "+edge, "Remove the domain's", func() error { return a.run("--destroy") })
	a.Succeeds(a.run("--destroy"))
	if len(a.Stacks) > 0 {
		t.Errorf("a destroy left %v", a.Stacks)
	}
}

func domainWithSignIn(t *testing.T, a *account) {
	a.Succeeds(a.run("--domain", "app.example.com", "--hosted-zone", a.NewZone("example.com")))
	a.Succeeds(a.run("--issuer", deploytest.Issuer), "audience https://app.example.com/mcp")
	if strings.Contains(a.Output, "Set the tokens' audience") {
		t.Errorf("the audience was known, and it deployed twice:\n%s", a.Output)
	}
	a.Answer = "--yes"
	a.Succeeds(a.run("--domain", "none"), "The URL will change to the Gateway's own", "audience "+deploytest.SignInURL)
}

func edgeRegionForbidden(_ *testing.T, a *account) {
	a.Fail = func(operation string) bool { return strings.Contains(operation, "-edge-") }
	a.Succeeds(a.run())
	a.refuses([]string{"--domain", "app.example.com", "--hosted-zone", a.NewZone("example.com")}, "Check who may call")
}

func quota(_ *testing.T, a *account) {
	a.RuntimeQuota = 0
	a.refuses(nil, "may have 0 Runtimes in us-east-1", "quotas/L-F4575653")
	a.RuntimeQuota, a.Runtimes = 2, 2
	a.refuses(nil, "may have 2 Runtimes in us-east-1, and has 2")

	a.Fail = func(operation string) bool { return operation == "GetServiceQuota" }
	a.Succeeds(a.run(), "so it was not checked")
	a.Fail = nil
	a.Succeeds(a.run()) // it has its Runtime already
}

func traces(_ *testing.T, a *account) {
	a.TraceDestination = "XRay"
	a.refuses([]string{"--traces"}, "Transaction Search")
	a.Succeeds(a.run())
}

func finalCall(t *testing.T, a *account) {
	isShut := func() {
		t.Helper()
		if passes := a.Passes(a.outputs()); len(passes) > 0 || a.Did("tides___erase_tides") {
			t.Errorf("it left the passes %v, and did %v", passes, a.Operations)
		}
	}
	a.Fails(a.run("try"), "deploy tides-dev first")
	a.StopsAt("UpdateRegexPatternSet", "Try the App", func() error { return a.run() })
	a.FirewallLag = 2
	a.Succeeds(a.run(), "blocked by the firewall", "tides___show_tides answered")
	isShut()

	a.problem = "No credentials\x1b[2J"
	a.Fails(a.run(), `"No credentials\x1b[2J"`, "deploy.App's Try", "logs to the-ServerLogGroup")
	isShut()
	a.problem = ""
	a.Fail = func(operation string) bool { return operation == "tools/call" }
	a.Fails(a.run("try"), "-32010")
	isShut()

	a.Fail, a.app.Try = nil, "erase_tides"
	a.Fails(a.run("try"), "no read-only tool tides___erase_tides")
	isShut()
	a.Tools.RemoveTools("tides___show_tides")
	a.app.Try = ""
	a.Succeeds(a.run(), "No tool was called")
	a.Succeeds(a.run("try"), "No tool was called")
	isShut()
}

func finalCallWithSignIn(t *testing.T, a *account) {
	a.Succeeds(a.run("--issuer", deploytest.Issuer), "asks for a token", "MCP_TOKEN=… AWS_REGION=us-east-1 ./deploy.sh try --name dev")
	t.Setenv("MCP_TOKEN", "")
	a.Fails(a.run("try"), "set MCP_TOKEN")
	t.Setenv("MCP_TOKEN", "expired")
	a.Fails(a.run("try"), "invalid_token")
	t.Setenv("MCP_TOKEN", deploytest.Token+"\n")
	a.Succeeds(a.run("try"), "tides___show_tides answered")
}

func versions(t *testing.T, a *account) {
	speaks := func(want string, flags ...string) {
		t.Helper()
		a.Succeeds(a.run(flags...))
		if got := a.outputs()[driver.OutputVersions]; got != want {
			t.Errorf("after %v it speaks %s, want %s", flags, got, want)
		}
	}
	a.Answer = "--yes"
	speaks("2025-03-26 2025-06-18 2025-11-25")
	speaks("2026-07-28", "--mcp-version", "2026-07-28")
	speaks("2025-11-25 2026-07-28", "--mcp-version", "2026-07-28, 2025-11-25")
	speaks("2025-11-25 2026-07-28", "--mcp-version", "none")
	speaks("2025-03-26 2025-06-18 2025-11-25", "--issuer", deploytest.Issuer) // a new Gateway
}

func diff(_ *testing.T, a *account) {
	a.Succeeds(a.run("--diff", "--domain", "app.example.com", "--hosted-zone", a.NewZone("example.com")), "by the method template", "Nothing was changed")
	a.OnlyRead()
	a.Succeeds(a.run())
	a.Succeeds(a.run("--diff", "--issuer", deploytest.Issuer), "(was none)", "A deploy would ask first: This replaces the Gateway")
	a.OnlyRead()
}

func formerData(_ *testing.T, a *account) {
	a.Stacks[tides.DataStack()] = &deploytest.Stack{Region: "us-east-1"}
	a.refuses([]string{"--destroy", "--delete-data"}, "This removes the stack tides-dev-data", "not confirmed")
}

func staleSynchronisation(_ *testing.T, a *account) {
	a.SyncResult = "SYNCHRONIZE_UNSUCCESSFUL"
	a.Fails(a.run(), "about to synchronise", "SYNCHRONIZE_UNSUCCESSFUL: the reason")
	a.Fails(a.run(), "SYNCHRONIZING", "SYNCHRONIZE_UNSUCCESSFUL: the reason")
	a.SyncResult = "READY"
	a.Succeeds(a.run(), "about to synchronise")
}
