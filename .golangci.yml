version: "2"

linters:
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, lll, misspell, nolintlint, predeclared, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    lll:
      line-length: 120
      tab-width: 4
    staticcheck:
      dot-import-whitelist: [github.com/miniwatch/miniwatch/internal/base/testkit]
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
