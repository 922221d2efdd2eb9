package cli

// This file completes flags and arguments in a shell.

import (
	"github.com/spf13/cobra"

	"github.com/kithdb/kithdb"
)

func completeWith(c *cobra.Command, flag string, values func(args []string) []string) {
	cobra.CheckErr(c.RegisterFlagCompletionFunc(flag, func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return values(args), cobra.ShellCompDirectiveNoFileComp
	}))
}

// completeStoreThenFits completes the arguments of a command that takes a store, and then names of its fits.
func completeStoreThenFits(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) == 0 {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return fitNames(args), cobra.ShellCompDirectiveNoFileComp
}

// fitNames completes the name of a fit in the store that the first argument names.
func fitNames(args []string) (names []string) {
	if len(args) == 0 {
		return nil
	}
	db, err := kithdb.Open(args[0], kithdb.Options{})
	if err != nil {
		return nil
	}
	defer db.Close()
	fits, _ := db.Fits() // there is nothing to complete in what is no store
	for _, fit := range fits {
		names = append(names, fit.Name)
	}
	return names
}
