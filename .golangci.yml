version: "2"
linters:
  default: standard
  enable: [errorlint, unconvert, unparam, nilerr, bodyclose, copyloopvar, intrange, usetesting]
  settings:
    staticcheck:
      dot-import-whitelist: [github.com/gomlx/gomlx/core/graph]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
