name: Crosshare canary
description: Check that Crosshare's daily mini can still be read, and keep one issue open while it cannot.

inputs:
  token:
    description: A token that may write the repository's issues.
    default: ${{ github.token }}
  contact:
    description: How Crosshare can reach you; sent in the User-Agent.
    default: ${{ github.server_url }}/${{ github.repository }}
  dry-run:
    description: Set to true to check without reporting.
    default: "false"
  heartbeat-url:
    description: An address to ping after the run, with /fail added unless it passed.
    default: ""

outputs:
  status:
    description: pass, degraded or fail.
    value: ${{ steps.canary.outputs.status }}
  issue:
    description: The issue's number, if there is one.
    value: ${{ steps.canary.outputs.issue }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - id: build
      shell: bash
      run: CGO_ENABLED=0 go build -C "$GITHUB_ACTION_PATH/../../.." -o "$RUNNER_TEMP/miniwatch" ./cmd/miniwatch
    - id: canary
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        MINIWATCH_CONTACT: ${{ inputs.contact }}
        MINIWATCH_NO_REPORT: ${{ inputs.dry-run }}
        MINIWATCH_HEARTBEAT_URL: ${{ inputs.heartbeat-url }}
      run: |
        "$RUNNER_TEMP/miniwatch" canary --data-dir "$RUNNER_TEMP/miniwatch-data"
