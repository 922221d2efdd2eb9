package option

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
)

func bracket(s Setting) string { return "<" + string(s.Name) + "=" + s.Value() + ">" }

func TestAnErrorSpeaksGoAndIsRewordedThroughWrapping(t *testing.T) {
	inner := Errorf("%w; give %v or %v, or call %v", fs.ErrExist, Replace, Weight.Is("none"), CallFit)
	if want := "file already exists; give `Replace` or `Weight: \"none\"`, or call `DB.Fit`"; inner.Error() != want {
		t.Errorf("got %s, want %s", inner, want)
	}
	refusal := Refusef("%v is too few", K.Is(-1))
	err := Errorf("%w (%v)", fmt.Errorf("both: %w!", errors.Join(inner, refusal)), Replace)
	want := "both: file already exists; give <Replace=> or <Weight=none>, or call <DB.Fit=>\n<K=-1> is too few! (<Replace=>)"
	if got := Reword(&fs.PathError{Op: "read", Path: "x", Err: err}, bracket); got != "read x: "+want {
		t.Errorf("got %s, want %s", got, want)
	}
	if !errors.Is(err, fs.ErrExist) || !errors.Is(err, ErrOption) || errors.Is(inner, ErrOption) {
		t.Error("the sentinels are not those that were wrapped")
	}
	if named, _ := errors.AsType[*Error](err); !slices.Equal(named.Options(), []string{"Replace", "Weight", "K"}) {
		t.Errorf("the options are %v", named.Options())
	}
}

func FuzzTextOfUsersIsNeverReworded(f *testing.F) {
	for _, text := range []string{"`Append`", "`", "``", "`K: 3`", "a`Weight: \"", "\"`\\", "%v", "\xff\n", "use `Append`"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := fmt.Sprintf("%[1]s<Weight=%[1]s>%[1]s %.5[1]q", text)
		if got := rewordNote(Notef("%s%v%[1]s %.5[1]q", text, Weight.Is(text)), bracket); got != want {
			t.Errorf("the note is %q, want %q", got, want)
		}
		err := fmt.Errorf("%s: %w", text, Errorf("use %v", Append))
		if got := Reword(err, bracket); got != text+": use <Append=>" {
			t.Errorf("the error is %q", got)
		}
		if got := Reword(errors.New(text), bracket); got != text {
			t.Errorf("an error without options is %q, want %q", got, text)
		}
	})
}
