version: "2"

linters:
  enable: [bodyclose, copyloopvar, durationcheck, errorlint, misspell, nolintlint, predeclared, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    staticcheck:
      dot-import-whitelist: [github.com/miniwatch/miniwatch/internal/base/testkit]
  exclusions:
    presets: [std-error-handling]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
