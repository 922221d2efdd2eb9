package ident

import (
	"strconv"
	"testing"
)

func TestSpellings(t *testing.T) {
	for id, want := range map[string]Spelling{
		"007": Digits, "-0": Digits, "18446744073709551615": Digits,
		"3.0": Float, "1e+05": Float, "-2.50e+01": Float, "1.5e+07": Float, "1e+15": Float, "4.000000000000000000e+00": Float,
		"1.23457E+17": Rounded, "1,23457E+17": Rounded, "1E+17": Rounded, "1.23457e+06": Rounded, "9007199254740993.0": Rounded,
		"3.5": Text, "+7": Text, "12e34": Text, "03.0": Text, "3.": Text, "1e": Text, "1e+": Text, "1,0": Text, "x": Text,
	} {
		if got, _ := Classify([]byte(id)); got != want {
			t.Errorf("%s is spelling %d, want %d", id, got, want)
		}
	}
	if got := string(Respell([]byte("-2.50e+01"))); got != "-25" {
		t.Errorf("got %s", got)
	}
}

func FuzzInteger(f *testing.F) {
	for _, id := range []string{"0", "-7", "07", "9223372036854775807", "9223372036854775808", "-9223372036854775808", "-", "1e+400"} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		want, err := strconv.ParseInt(id, 10, 64)
		canonical := err == nil && strconv.FormatInt(want, 10) == id
		if got, ok := Integer([]byte(id)); ok != canonical || ok && got != want {
			t.Errorf("Integer(%q) = %d, %v", id, got, ok)
		}
		if spelling, got := Classify([]byte(id)); spelling == Float {
			if want, err := strconv.ParseFloat(id, 64); err == nil && want != float64(got) {
				t.Errorf("Classify(%q) = %d", id, got)
			}
		}
	})
}
