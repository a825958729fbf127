package proxy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"example.com/unicornrentals/toolproxy/internal/catalog"
)

// A host lets a widget call the tools of its own server only. But to the host all our servers are
// one, and its calls do not say which widget made them. So a tool is open to widgets only while
// every widget that is listed is its own server's, unless the config has shared_widgets. The same goes
// for a resource, which a widget asks for just as the host itself does.

func hasWidget(tool *catalog.Tool) bool  { return tool.WidgetURI != "" }
func isCallback(tool *catalog.Tool) bool { return tool.Callback }
func isWidgetURI(uri string) bool        { return strings.HasPrefix(uri, "ui://") }

// widgetsMayCall reports whether the tools of a server may be open to the widgets in the listing.
func (l listing) widgetsMayCall(server string) bool {
	return len(l.widgetServers) == 0 || slices.Contains(l.widgetServers, server) && (len(l.widgetServers) == 1 || l.sharedWidgets)
}

// otherReader returns another server whose widgets could read a server's resources, or "" if there
// is none or that is allowed.
func (l listing) otherReader(server string) string {
	i := slices.IndexFunc(l.widgetServers, func(other string) bool { return other != server })
	if i < 0 || !l.showsWidgets || l.sharedWidgets {
		return ""
	}
	return l.widgetServers[i]
}

// mayRead reports whether a server's resource need not be kept from other servers' widgets. A widget
// itself never is, as the host must read it.
func (l listing) mayRead(server, uri string) bool {
	return l.otherReader(server) == "" || isWidgetURI(uri)
}

// readable returns those of a server's resources, or templates, for which [listing.mayRead] holds.
func (l listing) readable(server string, definitions []string) []string {
	if l.otherReader(server) == "" {
		return definitions
	}
	return slices.DeleteFunc(slices.Clone(definitions), func(definition string) bool {
		return !isWidgetURI(gjson.Get(definition, "uri").Str)
	})
}

// widgetConflict says why a server's widgets cannot join those in the listing, or returns "". They can
// if no widget has a tool to call.
func (l listing) widgetConflict(tools []*catalog.Tool) string {
	if l.sharedWidgets || len(l.widgetServers) == 0 || !slices.ContainsFunc(tools, hasWidget) {
		return ""
	}
	if !l.hasCallbacks && !slices.ContainsFunc(tools, isCallback) {
		return ""
	}
	return fmt.Sprintf("its widgets are left out, as they and those of %s could call each other's tools; "+
		"give one to the host directly, or set shared_widgets if you trust both", l.widgetServers[0])
}

// widgetPaths are where a definition may name its widget.
var widgetPaths = []string{"_meta.ui.resourceUri", "_meta.ui/resourceUri", "_meta.openai/outputTemplate"}

// closeToWidgets marks a definition as for the model only.
func closeToWidgets(definition string) string {
	definition, _ = sjson.Delete(definition, "_meta.openai/widgetAccessible")
	definition, _ = sjson.Set(definition, "_meta.ui.visibility", []string{"model"})
	return definition
}

// widgetGroup picks up to room of one server's tools: those with a widget, and those that the
// widgets call. The names of the latter are built into the widgets' HTML, so it reserves them.
func widgetGroup(tools []*catalog.Tool, room int, reserved map[string]*catalog.Tool) (group []*catalog.Tool, warning string) {
	if !slices.ContainsFunc(tools, hasWidget) {
		return nil, ""
	}
	for _, tool := range tools {
		if tool.Callback {
			// If the name is taken, the widget's buttons would run another server's tool.
			if _, taken := reserved[tool.Name]; taken {
				return nil, fmt.Sprintf("its widgets are left out, as they call %q and that name is taken; give the server to the host directly", tool.Name)
			}
			group = append(group, tool)
		}
	}
	callbacks := len(group)
	for _, tool := range tools {
		if hasWidget(tool) && !tool.Callback {
			group = append(group, tool)
		}
	}
	if len(group) > room {
		warning = "not all of its widgets fit; raise max_widget_tools"
		group = group[:room]
		if callbacks > room || !slices.ContainsFunc(group, hasWidget) {
			return nil, warning
		}
	}
	for _, tool := range group[:callbacks] {
		reserved[tool.Name] = tool
	}
	return group, warning
}
