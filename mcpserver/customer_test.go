package mcpserver_test

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"example.com/unicornrentals/mcpserver"
)

// leaks fails the test if the log or the stored fleet holds any of the secrets.
func (s *site) leaks(secrets ...string) {
	s.t.Helper()
	fleet, err := s.service.Fleet(s.t.Context())
	stored, _ := json.Marshal(fleet)
	if err != nil || !strings.Contains(string(stored), `"customer"`) || s.log.String() == "" {
		s.t.Fatalf("nothing to search: %v", err)
	}
	for _, secret := range secrets {
		if strings.Contains(s.log.String()+string(stored), secret) {
			s.t.Errorf("%s is in the log or the store", secret)
		}
	}
}

func TestAGuestIsWhoeverHoldsTheKey(t *testing.T) {
	s := newSite(t, mcpserver.Options{})
	v := s.guest()
	key := v.call("list_unicorns", nil).Key
	other := v.call("book_unicorn", args{"unicorn_id": "Zephyr"}).Key
	if key == "" || other == "" || key == other {
		t.Fatalf("keys %q and %q", key, other)
	}
	v.call("book_unicorn", args{"unicorn_id": "Prism", "rental_key": key}, "\nrental_key: "+key)
	if a := v.call("view_bookings", args{"rental_key": " " + strings.ToUpper(key)}); a.Active.UnicornName != "Prism" || a.Key != key {
		t.Errorf("got %+v", a)
	}
	v.call("view_bookings", args{"rental_key": v.call("list_unicorns", nil).Key}, "no rentals yet", "the same rental_key")

	v.refused("return_unicorn", nil, "No rental_key came")
	if a := v.call("view_bookings", nil, "No rental_key came"); !a.NoKey || a.Key != "" {
		t.Errorf("got %+v", a)
	}
	for _, tool := range []string{"list_unicorns", "view_bookings", "return_unicorn"} {
		v.refused(tool, args{"rental_key": "customer-123"}, "rental_key is not one of ours")
	}
	v.refused("book_unicorn", args{"unicorn_id": key})
	s.leaks(key[3:], other[3:])
}

func TestAWriteWithNoIdentityGetsAQuote(t *testing.T) {
	s := newSite(t, mcpserver.Options{})
	v := s.guest()
	v.call("book_unicorn", args{"unicorn_id": "Prism"}) // as if this reply were lost
	quoted := v.call("book_unicorn", args{"unicorn_id": "Prism"}, "Nothing is booked yet", "Prism (uc-003), Rainbow, $120.00 an hour")
	if quoted.Quote == nil || quoted.Quote.HourlyRate != 120 || quoted.Booking.ID != "" || s.booked() != 0 {
		t.Fatalf("got %+v", quoted)
	}
	if !strings.HasSuffix(quoted.text, "\nrental_key: "+quoted.Key+"\n") {
		t.Errorf("the text does not end with the bare key:\n%s", quoted.text)
	}
	v.call("book_unicorn", args{"unicorn_id": "Prism", "rental_key": quoted.Key}, "still out")
	v.refused("book_unicorn", args{"unicorn_id": "Prism"}, "another customer")
	if instructions := s.session("").InitializeResult().Instructions; strings.Contains(instructions, "password") {
		t.Errorf("the instructions are %s", instructions)
	}
}

func TestAChatGPTUserIsGivenNoKey(t *testing.T) {
	s := newSite(t, mcpserver.Options{})
	ann := s.guest().as("subject-of-ann")
	for _, a := range []answer{
		ann.call("list_unicorns", nil),
		ann.call("book_unicorn", args{"unicorn_id": "Aurora"}, "still out"),
		ann.refused("book_unicorn", args{"unicorn_id": "Prism"}),
		ann.call("return_unicorn", nil),
		ann.call("book_unicorn", args{"unicorn_id": "Prism"}),
		ann.call("view_bookings", nil, "Prism"),
	} {
		if a.Key != "" || strings.Contains(a.text, "rk_") {
			t.Errorf("got %+v", a)
		}
	}
	// Stored rentals are found by this very id, so its derivation can never change.
	if fleet, _ := s.service.Fleet(t.Context()); fleet[2].Booking.Customer != "guest-7f2416f93ba3f212e0f164c76a13cd8302152333" {
		t.Errorf("the customer is now %s", fleet[2].Booking.Customer)
	}
	// The first release gave her this key, and it must go on working.
	s.guest().call("view_bookings", args{"rental_key": "rk_nzd2x44ntzj3xj4ps87pcdtxxcvkabm6"}, "Prism")
	bob := s.guest().as("subject-of-bob")
	bob.call("view_bookings", nil, "no rentals")
	// A key comes before a subject, as a widget's call may have had only the key.
	key := s.guest().call("list_unicorns", nil).Key
	s.guest().call("book_unicorn", args{"unicorn_id": "Zephyr", "rental_key": key})
	bob.call("view_bookings", args{"rental_key": key}, "Zephyr")
	s.leaks("subject-of", key[3:])
}

func TestSignedInUsersAreTheirTokensAlone(t *testing.T) {
	s := newSite(t, mcpserver.Options{SignIn: true})
	token := s.Token("subject-of-ann", nil)
	ann, bob := visit(t, s.URL, token), visit(t, s.URL, s.Token("subject-of-bob", nil)).as("subject-of-ann")

	booked := ann.call("book_unicorn", args{"unicorn_id": "Prism"})
	bob.call("view_bookings", nil, "no rentals")
	bob.refused("return_unicorn", nil, "no rental to return")
	bob.refused("return_unicorn", args{"booking_id": booked.Booking.ID}, "Found no booking")
	bob.refused("view_bookings", args{"rental_key": "rk_1"}, `no argument "rental_key"`)
	visit(t, s.URL, s.Token("subject-of-ann", map[string]any{"jti": "later"})).call("view_bookings", nil, booked.Booking.ID)

	// Stored rentals are found by this very id, so its derivation can never change.
	claims, _ := base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])
	hash := sha256.Sum256([]byte(gjson.GetBytes(claims, "iss").Str + "\x00subject-of-ann"))
	if fleet, _ := s.service.Fleet(t.Context()); fleet[2].Booking.Customer != "user-"+hex.EncodeToString(hash[:20]) {
		t.Errorf("the customer is now %s", fleet[2].Booking.Customer)
	}

	session := s.session(token)
	tools, _ := session.ListTools(t.Context(), nil)
	said, _ := json.Marshal([]any{tools, session.InitializeResult(), booked.text})
	if strings.Contains(string(said), "rental_key") || booked.Key != "" {
		t.Errorf("sign-in mode speaks of keys: %s", said)
	}
	s.leaks("subject-of", token)
}

func TestSignInModeServesNobodyWithoutAUser(t *testing.T) {
	withNoTokenCheck := serve(t, nil, mcpserver.Options{SignIn: true})
	visit(t, withNoTokenCheck, "").as("ann").refused("view_bookings", nil, "Sign in first")
}
