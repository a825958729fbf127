package main

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/unicornrentals/mcpapp/scaffold"
)

func newCommand() *cobra.Command {
	var options scaffold.Options
	command := &cobra.Command{
		Use:   "new DIR --module PATH",
		Short: "Create an App, with a sample tool or from an OpenAPI document",
		Long: `New creates a Go module in DIR: an App with its tests, a README, deploy.sh, stage files
and GitHub workflows. It never overwrites a file.

With --openapi the App has a tool for each operation of a service, up to 30. Without it,
the App has one tool and one widget to start from.`,
		Example: `  mcpapp new shop --module github.com/acme/shop
  mcpapp new shop --module github.com/acme/shop --openapi openapi.yaml --tags orders,products`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || options.Module == "" {
				return errors.New("give one folder and a module path, as in: mcpapp new shop --module github.com/acme/shop")
			}
			options.Dir, options.Output = args[0], cmd.OutOrStdout()
			return scaffold.New(cmd.Context(), options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.Module, "module", "", "the new module's `PATH`, whose last element names the App")
	flags.BoolVar(&options.React, "react", false, "start the widget in React, which takes npm")
	flags.StringVar(&options.Framework, "framework", "", "use the framework's checkout in `DIR`, and not a published version")
	addSourceFlags(command, &options.Source)
	return command
}

func newGenerateCommand() *cobra.Command {
	var source scaffold.Source
	command := &cobra.Command{
		Use:   "generate --openapi FILE",
		Short: "Renew an App's client and unedited tools from its OpenAPI document",
		Long: `Generate is what go generate runs in the top folder of an App that was made with --openapi.

It writes package api afresh. In package tools it renews, adds and removes files, but it leaves
alone any that you have edited or deleted.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if source.Document == "" {
				return errors.New("name the document with --openapi, or run go generate")
			}
			return scaffold.Renew(".", source, cmd.OutOrStdout())
		},
	}
	addSourceFlags(command, &source)
	return command
}

func addSourceFlags(command *cobra.Command, source *scaffold.Source) {
	flags := command.Flags()
	flags.StringVar(&source.Document, "openapi", "", "write tools from this Swagger 2.0 or OpenAPI 3 `FILE`, in JSON or YAML")
	flags.StringSliceVar(&source.Operations, "operations", nil, "choose the operations with these `NAMES`: a tool's name, an operationId or \"GET /path\"")
	flags.StringSliceVar(&source.Tags, "tags", nil, "choose the operations with any of these `TAGS`")
}
