package config

import (
	"fmt"
	"regexp"
	"strings"
)

// envLine matches one line of an env file, or the several lines of a value in quotes. Its groups are
// the name, the value with its quotes, and the value if it has none. Double quotes are first tried
// with no escapes, so that the path "C:\" ends on its own line.
var envLine = regexp.MustCompile(`^[ \t]*(?:` +
	`(?:export[ \t]+)?([\w.-]+)[ \t]*[=:]` +
	`(?:[ \t]*("[^"\n]*"|"(?:\\"|[^"])*"|'[^']*'|` + "`[^`]*`" + `)[ \t]*(?:#.*)?|(.*?)(?:[ \t]#.*)?)` +
	`|#.*|)(?:\n|$)`)

var (
	lineEndings   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	quotedEscapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\"`, `"`)
)

// parseEnvFile reads NAME=value lines. As in VS Code, $ and \ are ordinary characters, except for \n
// and \r in double quotes. godotenv would silently turn the password pa$1word into paword.
func parseEnvFile(text string) (map[string]string, error) {
	env := map[string]string{}
	text = lineEndings.Replace(text)
	for rest := text; rest != ""; {
		match := envLine.FindStringSubmatch(rest)
		if match == nil || hasOpenQuote(match[3]) {
			line := 1 + strings.Count(text[:len(text)-len(rest)], "\n")
			return env, fmt.Errorf("line %d should be NAME=value, with any quotes around the whole value", line) // the line itself may be secret
		}
		rest = rest[len(match[0]):]
		switch name, quoted, bare := match[1], match[2], match[3]; {
		case name == "":
		case quoted == "":
			env[name] = strings.TrimSpace(bare)
		case quoted[0] == '"':
			env[name] = quotedEscapes.Replace(quoted[1 : len(quoted)-1])
		default:
			env[name] = quoted[1 : len(quoted)-1]
		}
	}
	return env, nil
}

func hasOpenQuote(bare string) bool {
	return strings.IndexAny(strings.TrimSpace(bare), "\"'`") == 0
}
