package service

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A Scheme is a way to prove that a request is the App's. Between them, they cover OpenAPI's
// security schemes: https://spec.openapis.org/oas/v3.1.1#security-scheme-object.
//
// A credential is plain text, or a JSON object as Secrets Manager's console writes it. Each scheme
// says which fields it reads. One that needs a single value also takes an object's only field.
type Scheme struct {
	// start checks the scheme's settings, and returns what applies it for one client.
	start func(*Client) (authorizer, error)
	// signs marks a scheme that needs no credential, and must see the finished request.
	signs bool
	// required marks a scheme that is never left out for want of a credential.
	required bool
}

// An authorizer adds a scheme's proof to an attempt's request.
type authorizer func(*attempt) error

func (c *Client) addSchemes(schemes []Scheme) error {
	if len(schemes) == 0 {
		schemes = []Scheme{Bearer()}
	}
	var signers []authorizer
	for _, scheme := range schemes {
		if c.credentials == nil && scheme.required {
			return errors.New("set SERVICE_SECRET or SERVICE_CREDENTIAL to the App's CLIENT_ID:CLIENT_SECRET")
		}
		if c.credentials == nil && !scheme.signs {
			continue
		}
		authorize, err := scheme.start(c)
		if err != nil {
			return err
		}
		if scheme.signs {
			signers = append(signers, authorize)
		} else {
			c.authorizers = append(c.authorizers, authorize)
		}
	}
	c.authorizers = append(c.authorizers, signers...)
	return nil
}

// Bearer sends the credential, or its field "token", as a bearer token.
func Bearer() Scheme {
	return keyScheme("token", func(a *attempt, token string) error {
		// People often copy a token together with the word before it.
		a.request.Header.Set("Authorization", "Bearer "+strings.TrimPrefix(token, "Bearer "))
		return nil
	})
}

// HeaderKey sends the credential, or its field of that name, as the whole value of a header.
func HeaderKey(name string) Scheme {
	return keyScheme(name, func(a *attempt, key string) error {
		a.request.Header.Set(name, key)
		return nil
	})
}

// QueryKey sends the credential, or its field of that name, as a query parameter.
func QueryKey(name string) Scheme {
	return keyScheme(name, func(a *attempt, key string) error {
		// A link to the next page often repeats the whole query.
		a.secrets = append(a.secrets, secret{label: name + "=", value: key})
		// The other parameters keep their order and their escaping, which may matter to the service.
		pairs := slices.DeleteFunc(strings.Split(a.request.URL.RawQuery, "&"), func(pair string) bool {
			escaped, _, _ := strings.Cut(pair, "=")
			other, _ := url.QueryUnescape(escaped)
			return pair == "" || other == name
		})
		pairs = append(pairs, url.Values{name: {key}}.Encode())
		a.request.URL.RawQuery = strings.Join(pairs, "&")
		return nil
	})
}

// CookieKey sends the credential, or its field of that name, as a cookie.
func CookieKey(name string) Scheme {
	return keyScheme(name, func(a *attempt, key string) error {
		ours := &http.Cookie{Name: name, Value: key}
		if ours.Valid() != nil {
			return fmt.Errorf("%w: it has a character that a cookie cannot hold", errCredentialForm)
		}
		others := slices.DeleteFunc(a.request.Cookies(), func(cookie *http.Cookie) bool { return cookie.Name == name })
		a.request.Header.Del("Cookie")
		for _, cookie := range append(others, ours) {
			a.request.AddCookie(cookie)
		}
		return nil
	})
}

// keyScheme returns a scheme that puts one value of the credential somewhere in the request.
func keyScheme(field string, put func(a *attempt, key string) error) Scheme {
	authorize := func(a *attempt) error {
		key, err := a.credential.value(field)
		if err != nil {
			return err
		}
		// A key may start with a word such as "Bearer", which a service leaves out when it quotes the key.
		if _, bare, hasPrefix := strings.Cut(key, " "); hasPrefix {
			a.secrets.add(bare)
		}
		a.secrets.add(key)
		return put(a, key)
	}
	return Scheme{start: func(*Client) (authorizer, error) { return authorize, nil }}
}

// Basic sends a user name and a password. The credential is USER:PASSWORD, or has the fields
// "username" and "password".
func Basic() Scheme {
	authorize := func(a *attempt) error {
		user, password, err := a.credential.pair("username", "password")
		if err != nil {
			return err
		}
		encoded := base64.StdEncoding.EncodeToString([]byte(user + ":" + password))
		a.secrets.add(encoded)
		a.secrets.add(password)
		if len(password) < minSecret {
			a.secrets.add(user) // some services take an API key in the place of the name
		}
		a.request.Header.Set("Authorization", "Basic "+encoded)
		return nil
	}
	return Scheme{start: func(*Client) (authorizer, error) { return authorize, nil }}
}
