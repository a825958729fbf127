package cfntest

import (
	"os"
	"path/filepath"

	"github.com/aws/jsii-runtime-go"

	"example.com/unicornrentals/internal/testkit/testenv"
)

// nodeScript runs Node with the script's own folder as its home. It looks Node up first, because
// a version manager needs the real home for that.
const nodeScript = `#!/bin/sh
node=$(node -p process.execPath)
HOME=$(dirname "$0") exec "$node" "$@"
`

// SetUp is for the TestMain of a package whose tests use the CDK. It returns a scratch folder, and a
// function that ends the CDK's process and removes that folder.
//
// The folder is also the CDK's home, here and in any program that a test starts. Otherwise the
// tests' assets would push the user's own out of ~/.cdk/cache, which no setting can move.
func SetUp() (scratch string, tearDown func()) {
	scratch = testenv.Must(os.MkdirTemp("", "cdk"))
	node := filepath.Join(scratch, "node")
	testenv.Must(0, os.WriteFile(node, []byte(nodeScript), 0o755))
	testenv.Must(0, os.Setenv("JSII_NODE", node))

	// Unpacking the CDK takes many seconds, so its packages stay in the user's cache, as Go's do.
	const packageCache = "JSII_RUNTIME_PACKAGE_CACHE_ROOT"
	if cache, err := os.UserCacheDir(); err == nil && os.Getenv(packageCache) == "" {
		testenv.Must(0, os.Setenv(packageCache, filepath.Join(cache, "aws", "jsii", "package-cache")))
	}
	jsii.Close() // it read the environment as the program began, and now reads it again when next used
	return scratch, func() {
		jsii.Close()
		_ = os.RemoveAll(scratch)
	}
}
