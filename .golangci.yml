version: "2"
linters:
  default: standard
  enable: [copyloopvar, errorlint, gocritic, intrange, misspell, nilerr, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [teh] # Yee Whye Teh is cited
    gocritic:
      disabled-checks: [appendAssign, badCond, ifElseChain] # buffers are reused, and c == p && c == q is meant
    staticcheck:
      dot-import-whitelist:
        - github.com/kithdb/kithdb/internal/testkit
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
        - github.com/mmcloughlin/avo/reg
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofumpt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
