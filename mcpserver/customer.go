package mcpserver

import (
	"context"
	"crypto/sha256"
	"encoding/hex"

	"example.com/unicornrentals/mcpapp"
	"example.com/unicornrentals/mcpapp/signin"
)

// Guest is embedded in every tool's arguments and result. It carries the key by which a customer
// who has not signed in is recognised.
//
// How to use the key is said here, in the schema. A host may take such advice in a result for
// prompt injection.
type Guest struct {
	RentalKey string `json:"rental_key,omitempty" jsonschema:"Tells whose rentals these are. If a result in this conversation had one, pass it to every later call. If there are several, use the one that came with the booking. Never make one up."`
}

// hiddenFields returns the fields to leave out of the schemas. With sign-in there are no rental
// keys.
func (s *server) hiddenFields() []string {
	if s.SignIn {
		return []string{"rental_key", "no_key"}
	}
	return nil
}

// A customer is who a call is for. The id is a hash, so the rental service never sees a key or a
// subject. It is empty if the call does not say who is calling.
type customer struct {
	id string
	Guest
}

func (c customer) isKnown() bool { return c.id != "" }

// identify is the one place that decides who the customer is. With sign-in, it is the token's
// user. Otherwise it is the rental key in the arguments, or else the anonymous user id that
// ChatGPT sends as openai/subject.
func (s *server) identify(ctx context.Context, call *mcpapp.Call, guest Guest) (customer, error) {
	if s.SignIn {
		user, ok := signin.UserFrom(ctx)
		if !ok {
			return customer{}, mcpapp.Refuse("Sign in first.")
		}
		return customer{id: customerID("user", user.Issuer+"\x00"+user.Subject)}, nil
	}
	if guest.RentalKey != "" {
		key, ok := parseKey(guest.RentalKey)
		if !ok {
			return customer{}, mcpapp.Refuse("That rental_key is not one of ours: it was mistyped or made up.\n" +
				"Copy it exactly from an earlier result, or leave it out if there is none.")
		}
		return customer{id: key.customerID(), Guest: showKey(call, key)}, nil
	}
	if subject, _ := call.Meta["openai/subject"].(string); subject != "" {
		// This key is never shown. Whoever read it in one chat could reach all of the user's rentals.
		return customer{id: keyForSubject(subject).customerID()}, nil
	}
	return customer{}, nil
}

// withKey returns the Guest to put in a result, with a new key if the customer is unknown. Nothing
// is stored under that key until a later call brings it back, which shows that it arrived.
func (c customer) withKey(call *mcpapp.Call) Guest {
	if c.isKnown() {
		return c.Guest
	}
	return showKey(call, newKey())
}

// showKey adds a key to the result's text, and returns it for the structured result.
func showKey(call *mcpapp.Call, key rentalKey) Guest {
	guest := Guest{RentalKey: key.String()}
	call.Note("rental_key: " + guest.RentalKey)
	return guest
}

func (k rentalKey) customerID() string { return customerID("guest", string(k[:])) }

func customerID(kind, secret string) string {
	hash := sha256.Sum256([]byte(secret))
	return kind + "-" + hex.EncodeToString(hash[:20])
}

// otherKeyHint goes with an answer that found no rental.
func (s *server) otherKeyHint() string {
	if s.SignIn {
		return ""
	}
	return " To find a rental, a call needs the same rental_key as its booking had, or none if that had none."
}
