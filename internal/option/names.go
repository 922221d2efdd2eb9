package option

import (
	"fmt"
	"strconv"
	"strings"
)

// A Name is an option or a call as the root package spells it. A call has a dot in its name.
type Name string

// The options that messages name. The command derives a flag from each, as --checkpoint-every from CheckpointEvery.
const (
	Append      Name = "Append"
	Attributes  Name = "Attributes"
	Bipartite   Name = "Bipartite"
	Columns     Name = "Columns"
	Community   Name = "Community"
	Delta       Name = "Delta"
	Directed    Name = "Directed"
	Display     Name = "Display"
	Encoding    Name = "Encoding"
	Format      Name = "Format"
	From        Name = "From"
	Holdout     Name = "Holdout"
	IDs         Name = "IDs"
	K           Name = "K"
	Kappa       Name = "Kappa"
	Label       Name = "Label"
	Layout      Name = "Layout"
	Link        Name = "Link"
	Member      Name = "Member"
	Memory      Name = "Memory"
	Model       Name = "Model"
	FitName     Name = "Name"
	Negative    Name = "Negative"
	Node        Name = "Node"
	NoHeader    Name = "NoHeader"
	OneKind     Name = "OneKind"
	Passes      Name = "Passes"
	Primary     Name = "Primary"
	Published   Name = "Published"
	RandomStart Name = "RandomStart"
	Ranks       Name = "Ranks"
	Replace     Name = "Replace"
	Sampler     Name = "Sampler"
	Separator   Name = "Separator"
	Side        Name = "Side"
	Source      Name = "Source"
	Summary     Name = "Summary"
	Target      Name = "Target"
	Tau         Name = "Tau"
	Threads     Name = "Threads"
	Threshold   Name = "Threshold"
	Weight      Name = "Weight"
	WithHeader  Name = "WithHeader"

	// Level is the argument that chooses a level of a fit.
	Level Name = "level"
	// Limit is the argument that bounds a ranking.
	Limit Name = "limit"
)

// The calls that messages advise.
const (
	CallAnnotate Name = "DB.Annotate"
	CallCompact  Name = "DB.Compact"
	CallDiscover Name = "DB.Discover"
	CallExport   Name = "Fit.Export"
	CallFit      Name = "DB.Fit"
	CallIngest   Name = "DB.IngestFile"
	CallMotifs   Name = "DB.IndexMotifs"
	CallOpen     Name = "kithdb.Open"
)

// IsCall reports whether n names a call and not an option.
func (n Name) IsCall() bool { return strings.Contains(string(n), ".") }

// String returns the name between backticks.
func (n Name) String() string { return "`" + string(n) + "`" }

// Is returns the option with a value, which is a string, a number or a bool as the option's field is.
func (n Name) Is(value any) Setting {
	if text, ok := value.(string); ok {
		return Setting{n, strconv.Quote(text)}
	}
	return Setting{n, fmt.Sprint(value)}
}

// A Setting is an option as a message mentions it.
type Setting struct {
	Name Name
	// Literal is the value in Go's syntax, or empty if the message gives none.
	Literal string
}

// Value returns the value without Go's quotes.
func (s Setting) Value() string {
	if text, err := strconv.Unquote(s.Literal); err == nil {
		return text
	}
	return s.Literal
}

// String returns the setting as a composite literal has it, between backticks.
func (s Setting) String() string {
	if s.Literal == "" {
		return s.Name.String()
	}
	return "`" + string(s.Name) + ": " + s.Literal + "`"
}
