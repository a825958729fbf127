package stagetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os/exec"
	"path"
	"slices"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/infra/testkit/cfntest"
	"example.com/unicornrentals/internal/testkit/testenv"
)

// The ids of the managed policies that the stand-in knows:
// https://docs.aws.amazon.com/AmazonCloudFront/latest/DeveloperGuide/using-managed-origin-request-policies.html.
const (
	cachingDisabled     = "4135ea2d-6df8-44a3-9df3-4b5a84be39ad"
	allViewerExceptHost = "b689b0a8-53d0-40ab-baf2-68738e2966ac"
)

// cloudFrontHeader is one that CloudFront adds. The Gateway's firewall sees a request that has it
// as coming from cloudFrontAddress.
const cloudFrontHeader = "X-Amz-Cf-Id"

var cloudFrontAddress = netip.MustParseAddr("198.18.0.1")

// A frontDoor plays the CloudFront distribution that has a domain as its alias.
type frontDoor struct {
	*Stage
	config     gjson.Result
	firewall   *Firewall // nil if it has none
	gatewayURL *url.URL
}

// StartFrontDoor puts the domain's distribution at addr, in front of the Gateway at gatewayURL.
// It serves plain HTTP.
func (s *Stage) StartFrontDoor(addr, domain, gatewayURL string) {
	s.t.Helper()
	record := s.One(s.t, "Route53::RecordSet")
	record.Expect(s.t, map[string]string{"Name": domain})
	distribution := s.Referred(s.t, record.Text("AliasTarget.DNSName"))
	distribution.Expect(s.t, map[string]string{"DistributionConfig.Aliases": domain, "DistributionConfig.Enabled": "true"})

	door := &frontDoor{Stage: s, config: gjson.Parse(distribution.JSON("DistributionConfig")), gatewayURL: testenv.Must(url.Parse(gatewayURL))}
	if acl := door.config.Get("WebACLId"); acl.Exists() {
		door.firewall = s.Firewall(acl.Str)
	}
	server := &httptest.Server{Listener: testenv.Must(net.Listen("tcp", addr)), Config: &http.Server{Handler: door}}
	server.Start()
	s.t.Cleanup(server.Close)
}

func (d *frontDoor) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	behavior := d.behavior(r.URL.EscapedPath())
	methods := []string{http.MethodGet, http.MethodHead}
	_ = json.Unmarshal([]byte(behavior.Get("AllowedMethods").Raw), &methods) // without the property, the default stays
	switch {
	case d.firewall != nil && d.firewall.Blocks(r, d.caller()) != "", !slices.Contains(methods, r.Method):
		http.Error(w, "Request blocked.", http.StatusForbidden)
	case behavior.Get("FunctionAssociations.0").Exists():
		if err := d.runFunction(w, r, behavior.Get("FunctionAssociations")); err != nil {
			d.t.Errorf("CloudFront's function: %v", err)
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	default:
		d.forward(w, r, behavior)
	}
}

func (d *frontDoor) behavior(requestPath string) gjson.Result {
	for _, behavior := range d.config.Get("CacheBehaviors").Array() {
		if matched, _ := path.Match(behavior.Get("PathPattern").Str, requestPath); matched {
			return behavior
		}
	}
	return d.config.Get("DefaultCacheBehavior")
}

func (d *frontDoor) forward(w http.ResponseWriter, r *http.Request, behavior gjson.Result) {
	origin := d.config.Get(fmt.Sprintf("Origins.#(Id==%s)", behavior.Get("TargetOriginId").Raw))
	gatewayHost := fmt.Sprintf("%s.gateway.bedrock-agentcore.%s.amazonaws.com", d.One(d.t, "BedrockAgentCore::Gateway").Attr("GatewayIdentifier"), cfntest.Region)
	policy := behavior.Get("OriginRequestPolicyId").Str
	if origin.Get("DomainName").Str != gatewayHost || behavior.Get("CachePolicyId").Str != cachingDisabled || policy != "" && policy != allViewerExceptHost {
		d.t.Errorf("the stand-in passes requests only to the Gateway, uncached and without their Host, and not by %s to %s", behavior.Raw, origin.Raw)
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	proxy := &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(request *httputil.ProxyRequest) {
		out := request.Out
		out.URL.Scheme, out.URL.Host, out.Host = d.gatewayURL.Scheme, d.gatewayURL.Host, ""
		if policy == "" {
			out.Header, out.URL.RawQuery = http.Header{}, ""
		}
		out.Header.Set(cloudFrontHeader, "stand-in")
		for _, header := range origin.Get("OriginCustomHeaders").Array() {
			out.Header.Set(header.Get("HeaderName").Str, d.Resolve(header.Get("HeaderValue").Str))
		}
	}}
	testenv.BufferBody(proxy).ServeHTTP(w, r)
}

// runFunction runs a function's code in Node. It knows only a viewer-request function that answers by itself:
// https://docs.aws.amazon.com/AmazonCloudFront/latest/DeveloperGuide/functions-event-structure.html.
func (d *frontDoor) runFunction(w http.ResponseWriter, r *http.Request, associations gjson.Result) error {
	if events := associations.Get("#.EventType").Raw; events != `["viewer-request"]` {
		return fmt.Errorf("the stand-in does not know the events %s", events)
	}
	code := d.Resolve(d.Referred(d.t, associations.Get("0.FunctionARN").Str).Text("FunctionCode"))
	event := testenv.Must(json.Marshal(map[string]any{"request": map[string]any{"method": r.Method, "uri": r.URL.EscapedPath()}}))
	script := fmt.Sprintf("%s\nconsole.log(JSON.stringify(handler(%s)));", code, event)
	output, err := exec.CommandContext(r.Context(), "node", "--eval", script).CombinedOutput()
	response := gjson.ParseBytes(output)
	if err != nil || !response.Get("statusCode").Exists() || response.Get("body.encoding").Str != "text" {
		return fmt.Errorf("it did not answer with text, but with %s", output)
	}
	for name, header := range response.Get("headers").Map() {
		w.Header().Set(name, header.Get("value").Str)
	}
	w.WriteHeader(int(response.Get("statusCode").Int()))
	_, err = io.WriteString(w, response.Get("body.data").Str)
	return err
}
