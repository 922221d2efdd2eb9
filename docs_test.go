package kithdb

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/kithdb/kithdb/internal/testkit"
)

func TestTheDocsQuoteRunningExamplesAndLinkToFiles(t *testing.T) {
	examples := strings.ReplaceAll(string(Must(os.ReadFile("example_test.go"))), "\n\t", "\n")
	code := regexp.MustCompile("(?s)```go\n(.*?)```")
	link := regexp.MustCompile(`\]\(([^):#]+)[)#]`)
	quoted := 0
	for _, page := range append(Must(filepath.Glob("docs/*.md")), "README.md") {
		text := string(Must(os.ReadFile(page)))
		for _, block := range code.FindAllStringSubmatch(text, -1) {
			quoted++
			if !strings.Contains(examples, block[1]) {
				t.Errorf("%s has code that no example runs:\n%s", page, block[1])
			}
		}
		for _, target := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), target[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	if quoted == 0 {
		t.Error("the docs have no example")
	}
}
