name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    container: golang:1.26 # Debian, which has the chromium that .ci/run installs
    timeout-minutes: 45
    env:
      GOFLAGS: -buildvcs=false # the checkout belongs to another user than the container's
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: bash .ci/run
