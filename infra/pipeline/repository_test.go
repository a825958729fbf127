package pipeline_test

import (
	"testing"

	"github.com/aws/jsii-runtime-go"

	"example.com/unicornrentals/infra/pipeline"
)

func TestMain(m *testing.M) {
	defer jsii.Close() // linking the CDK is enough to make a temporary folder
	m.Run()
}

func TestParseRepository(t *testing.T) {
	for _, text := range []string{"Acme/my.app", " Acme/my.app/\n", "https://github.com/Acme/my.app.git", "git@github.com:Acme/my.app.git", "Acme@1/my.app@2"} {
		if r, err := pipeline.ParseRepository(text); err != nil || r.String() != "Acme/my.app" {
			t.Errorf("%q: got %+v, %v", text, r, err)
		}
	}
	for _, text := range []string{"", "acme", "acme/*", "acme/tide?", "acme/${x}", "acme/a:b", "acme@1/tides", "acme/a/b", "https://gitlab.com/acme/tides", "github.com/acme"} {
		if r, err := pipeline.ParseRepository(text); err == nil {
			t.Errorf("%q passed as %+v", text, r)
		}
	}
}
