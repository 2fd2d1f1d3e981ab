package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/byline-dev/byline/internal/harness/adapters"
)

// harnessFlag gives a command the flag --harness.
func harnessFlag(cmd *cobra.Command, name *string) {
	var names []string
	var completions []cobra.Completion
	for _, adapter := range adapters.All() {
		names = append(names, string(adapter.Name()))
		completions = append(completions, cobra.CompletionWithDesc(string(adapter.Name()), adapter.Profile().Title))
	}
	cmd.Flags().StringVar(name, "harness", string(adapters.Default().Name()), "the program that runs your agents: "+strings.Join(names, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("harness", cobra.FixedCompletions(completions, cobra.ShellCompDirectiveNoFileComp)))
}

// harnessTitles lists the harnesses for a help text.
func harnessTitles() string {
	var titles []string
	for _, adapter := range adapters.All() {
		titles = append(titles, adapter.Profile().Title)
	}
	return strings.Join(titles, ", ")
}
