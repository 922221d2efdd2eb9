package kithdb

// This file has the rules for the name of a fit.

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/kithdb/kithdb/index/membership"
	"github.com/kithdb/kithdb/internal/option"
	"github.com/kithdb/kithdb/motifs"
	"github.com/kithdb/kithdb/storage"
)

// checkpointsName is what Drop takes to remove the checkpoints.
const checkpointsName = "checkpoints"

// longestName, in characters, still fits a table or an address.
const longestName = 100

// The length is no part of the pattern, because a hundred copies of its classes would slow every start of the program.
var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+=-]*$`)

func checkName(name string) error {
	switch {
	case name != "" && (!validName.MatchString(name) || utf8.RuneCountInString(name) > longestName):
		return option.Refusef("%v: use up to %d letters, digits and _ . + = -, starting with a letter or digit", option.FitName.Is(name), longestName)
	case name == checkpointsName || strings.HasPrefix(name, motifs.Prefix):
		return option.Refusef("%v is kept for another use; choose another", option.FitName.Is(name))
	}
	return nil
}

// isFit matches the fit with a name, or for "" any fit.
func isFit(name string) func(storage.Entry) bool {
	return func(e storage.Entry) bool { return e.Kind == membership.Kind && (e.Name == name || name == "") }
}

// nameFit returns the name that was asked for, or the model's name with a number that it has never had.
func nameFit(m *storage.Manifest, model string, o *FitOptions) (string, error) {
	if o.Name != "" {
		if _, taken := m.Find(isFit(o.Name)); taken && !o.Replace {
			return "", option.Errorf("a fit named %s %w; choose another %v, or give %v", o.Name, ErrExists, option.FitName, option.Replace)
		}
		return o.Name, checkName(o.Name)
	}
	return m.NewName(model), nil
}
