package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/unicornrentals/toolproxy/internal/process"
)

// Secrets looks up a variable that the environment lacks. An unknown one is "".
type Secrets func(name string) (string, error)

// Expand returns the entry with its variables filled in, or the server's Problem. secrets may be
// nil. workspace is the path of the host's first root, or "" if that is unknown. The redactor can be
// used even if there is an error.
func (s *Server) Expand(secrets Secrets, workspace string) (Launch, Redactor, error) {
	instance, err := s.Instantiate(secrets, workspace)
	return instance.Launch, instance.Redactor, err
}

// Instantiate is [Server.Expand] for a caller that will follow edits. Its result is never nil.
func (s *Server) Instantiate(secrets Secrets, workspace string) (*Instance, error) {
	if s.Problem != nil {
		return &Instance{Redactor: newRedactor(Launch{}, nil, nil)}, s.Problem
	}
	e := &expansion{server: s, secrets: secrets, root: workspace}
	launch := Launch{
		Command: e.path("command", s.Command),
		Dir:     e.path("cwd", s.Dir),
		Type:    s.Type,
		OAuth:   s.OAuth,
		Env:     e.envFile(),
	}
	maps.Copy(launch.Env, e.values("env", s.Env))

	e.own = launch.Env
	launch.URL = e.text("url", s.URL)
	launch.Headers = e.values("headers", s.Headers)
	for key, text := range launch.OAuth.texts() {
		*text = e.text("oauth."+key, *text)
	}
	for i := range s.Args {
		launch.Args = append(launch.Args, e.argument(i))
	}

	private := slices.Concat(e.hidden, privateInArgs(launch.Args), []string{launch.URL, launch.OAuth.ClientSecret})
	private = slices.AppendSeq(private, maps.Values(launch.Env))
	private = slices.AppendSeq(private, maps.Values(launch.Headers))
	redactor := newRedactor(launch, private, e.credentials)

	served := append(filepath.SplitList(os.Getenv(servedVariable)), s.file)
	launch.Env[servedVariable] = strings.Join(served, string(os.PathListSeparator))
	instance := &Instance{Launch: launch, Redactor: redactor, server: s, secrets: secrets, workspace: workspace, files: e.files}
	return instance, errors.Join(e.mistakes...)
}

// Check returns what would keep the entry from being expanded in this environment, whichever folder
// a host has open.
func (s *Server) Check(secrets Secrets) error {
	_, err := s.Instantiate(secrets, "")
	if errors.Is(err, errNoWorkspace) {
		return nil
	}
	return err
}

// An expansion fills in the variables of one entry. Its methods take the key whose value they
// work on, to name it in errors.
type expansion struct {
	server  *Server
	secrets Secrets
	root    string
	own     map[string]string // the entry's "env", once that is expanded

	hidden      []string  // values that may be secret
	credentials []string  // those of them that are likely to be
	files       []*source // that it has read, or tried to
	mistakes    []error
}

func (e *expansion) check(key string, err error) {
	if err != nil {
		e.mistakes = append(e.mistakes, fmt.Errorf("%s: %w", key, err))
	}
}

func (e *expansion) text(key, text string) string {
	return ReplaceVariables(text, func(v Variable) string {
		value, err := e.value(v)
		e.check(key, err)
		return value
	})
}

func (e *expansion) path(key, text string) string {
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		text = "${userHome}/" + rest
	}
	return e.text(key, text)
}

func (e *expansion) values(key string, texts map[string]string) map[string]string {
	values := map[string]string{}
	for name, text := range texts {
		value := e.text(key+"."+name, text)
		if value != "" || !strings.HasPrefix(text, "${optional:") {
			values[name] = value
		}
	}
	return values
}

// argument leaves a variable of the entry's own "env" to a child that fills it in itself. The value
// then stays out of the list of processes, and a shell does not run it as code.
func (e *expansion) argument(i int) string {
	text := e.server.Args[i]
	if e.server.isScript(i) || e.server.isBridgeHeader(i) {
		text = ReplaceVariables(text, func(v Variable) string {
			if v.Source == FromAnywhere && e.own[v.Name] != "" {
				return literally("${" + v.Name + "}")
			}
			return v.Text
		})
	}
	return e.path("args", text)
}

var (
	shell      = regexp.MustCompile(`(^|/)(ba|da|z)?sh$`)
	scriptFlag = regexp.MustCompile(`^-[a-z]*c$`)
)

// isScript reports whether an argument is the script of "sh -c".
func (l Launch) isScript(i int) bool {
	return i > 0 && scriptFlag.MatchString(l.Args[i-1]) && shell.MatchString(l.Command)
}

// isBridgeHeader reports whether an argument is a header for mcp-remote.
func (l Launch) isBridgeHeader(i int) bool {
	return i > 0 && l.Args[i-1] == "--header" && strings.Contains(l.Command+" "+strings.Join(l.Args[:i], " "), "mcp-remote")
}

func (e *expansion) value(v Variable) (string, error) {
	switch v.Source {
	case FromSystem:
		return systemValue(v.Name)
	case FromWorkspace:
		dir, err := e.server.workspace(e.root)
		if err != nil {
			return "", fmt.Errorf("%s: %w", v.Text, err)
		}
		if v.Name == "workspaceFolderBasename" {
			return filepath.Base(dir), nil
		}
		return dir, nil
	case FromFile:
		text, err := e.read(e.path(v.Text, v.Name))
		value := strings.TrimSpace(string(text))
		e.hidden = append(e.hidden, value)
		e.credentials = append(e.credentials, value)
		return value, err
	default:
		return e.lookUp(v)
	}
}

func systemValue(name string) (string, error) {
	switch name {
	case "userHome":
		return os.UserHomeDir()
	case "$":
		return "$", nil
	default:
		return string(os.PathSeparator), nil
	}
}

func (e *expansion) lookUp(v Variable) (string, error) {
	if value, isOwn := e.own[v.Name]; isOwn && v.Source == FromAnywhere {
		return cmp.Or(value, v.Default), nil
	}
	value, set := os.LookupEnv(v.Name)
	if !set && e.secrets != nil {
		var err error
		if value, err = e.secrets(v.Name); err != nil {
			return "", fmt.Errorf("%s: %w", v.Text, err)
		}
	}
	if !set && value == "" && v.IsRequired() {
		return "", fmt.Errorf("the variable %s is not set", v.Name)
	}
	e.hidden = append(e.hidden, value)
	if !process.Inherits(v.Name) { // those that every child gets, such as AWS_REGION, are settings
		e.credentials = append(e.credentials, value)
	}
	return cmp.Or(value, v.Default), nil
}

func (e *expansion) envFile() map[string]string {
	path := e.path("envFile", e.server.EnvFile)
	if path == "" || len(e.mistakes) > 0 { // a path that lacks a variable's value names some other file
		return map[string]string{}
	}
	text, err := e.read(path)
	e.check("envFile", err)
	env, err := parseEnvFile(string(text))
	e.check("envFile: "+path, err)
	for name, value := range env {
		if !process.Inherits(name) {
			e.credentials = append(e.credentials, value)
		}
	}
	return env
}

// read takes a relative path from the config's own project or folder. For a config in the home
// folder it takes it from the workspace, since ~/.env is not the file that a project's entry meant.
func (e *expansion) read(path string) ([]byte, error) {
	if !filepath.IsAbs(path) {
		dir := cmp.Or(e.server.project, projectOrNone(filepath.Dir(e.server.file)), e.root)
		if dir == "" {
			return nil, fmt.Errorf("%s: %w", path, errNoWorkspace)
		}
		path = filepath.Join(dir, path)
	}
	text, err := readText(path)
	e.files = append(e.files, &source{path: path, text: text, optional: true})
	return text, err
}
