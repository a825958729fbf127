package config

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Redactor removes, from a message about a server, every value in its entry that may be secret.
type Redactor struct {
	*strings.Replacer
	// Credentials removes only the values that are likely to be secret: those that come from a
	// variable or a file, and those that have a secret's name or shape.
	Credentials *strings.Replacer
	// Values are the texts that the embedded Replacer removes.
	Values []string
}

// newRedactor takes the values of a launch that may be secret, and those of them that are likely to be.
func newRedactor(launch Launch, private, likely []string) Redactor {
	credentials := credentialsIn(launch)
	isSetting := func(value string) bool {
		return commonSetting.MatchString(value) && !slices.Contains(credentials, value)
	}
	values := textsToMask(slices.DeleteFunc(private, isSetting))
	likely = textsToMask(slices.DeleteFunc(slices.Concat(likely, credentials), isSetting))
	return Redactor{Replacer: newReplacer(values), Credentials: newReplacer(likely), Values: values}
}

// credentialsIn returns the texts of an entry that have a secret's name or shape.
func credentialsIn(launch Launch) []string {
	var credentials []string
	for _, field := range launch.Fields() {
		if field.HoldsSecret() {
			credentials = append(credentials, field.text)
		}
	}
	return credentials
}

// secretsAssignedIn returns the secrets in a text of names and values, such as a connection string.
func secretsAssignedIn(text string) []string {
	var secrets []string
	for _, match := range pair.FindAllStringSubmatch(text, -1) {
		if (Field{name: match[1], text: match[2]}).HoldsSecret() {
			secrets = append(secrets, match[2])
		}
	}
	return secrets
}

// commonSetting matches values such as that of NODE_ENV, which servers also use as ordinary words.
var commonSetting = regexp.MustCompile(`(?i)^(disabled|production|development|read-?only|localhost|127\.0\.0\.1)$`)

// textsToMask returns the values and their parts, each also as it is written in a JSON log. It leaves
// out short ones, since they are likely to be ordinary words too.
func textsToMask(values []string) []string {
	const shortestSecret = 8
	var texts []string
	for _, value := range values {
		for _, text := range slices.Concat([]string{value}, strings.Fields(value), privateInURL(value), secretsAssignedIn(value)) {
			if len(text) >= shortestSecret {
				quoted := strconv.Quote(text)
				texts = append(texts, text, quoted[1:len(quoted)-1])
			}
		}
	}
	// Longest first, because a replacer takes the first that matches.
	slices.SortFunc(texts, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(texts)
}

func newReplacer(texts []string) *strings.Replacer {
	var pairs []string
	for _, text := range texts {
		pairs = append(pairs, text, "***")
	}
	return strings.NewReplacer(pairs...)
}

var keyLike = regexp.MustCompile(`^[\w.-]*[A-Za-z0-9]{20}[\w.-]*$`)

// privateInArgs returns the arguments that may be secret. It leaves out names of packages and
// files, which error messages need.
func privateInArgs(args []string) []string {
	var private []string
	for i, arg := range args {
		isOptionValue := i > 0 && strings.HasPrefix(args[i-1], "--") && !strings.Contains(args[i-1], "=") && !strings.HasPrefix(arg, "-")
		if isOptionValue || keyLike.MatchString(arg) {
			private = append(private, arg)
		}
		if _, value, assigns := strings.Cut(arg, "="); assigns {
			private = append(private, value)
		}
		private = append(private, privateInURL(arg)...)
	}
	return private
}

// privateInURL returns the parts of an address in which services put a key.
func privateInURL(text string) []string {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" {
		return nil
	}
	password, _ := address.User.Password()
	private := []string{address.User.String(), password, address.Path}
	for _, values := range address.Query() {
		private = append(private, values...)
	}
	return private
}
