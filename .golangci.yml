version: "2"
linters:
  default: standard
  enable: [errorlint, nilerr, unconvert, misspell]
  settings:
    errorlint:
      errorf: false # a cause is wrapped only where callers should see its kind
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
