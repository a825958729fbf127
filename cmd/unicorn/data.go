package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"example.com/unicornrentals/businesslambda/sqlitestore"
)

// defaultDataDir returns our folder among the user's application data, or "" if there is no home
// folder.
func defaultDataDir() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	base := cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share"))
	switch runtime.GOOS {
	case "darwin":
		base = filepath.Join(home, "Library", "Application Support")
	case "windows":
		base = cmp.Or(os.Getenv("LocalAppData"), home)
	}
	return filepath.Join(base, "unicorn-rentals")
}

var errNoDataFolder = errors.New("name a folder for the data with --data")

func hasData(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, sqlitestore.FileName))
	return !errors.Is(err, os.ErrNotExist)
}
