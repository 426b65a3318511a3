name: miniwatch canary
description: Check that a crossword app can still use Crosshare or Challenge Boards, and keep one issue open while it cannot.

inputs:
  token:
    description: A token that may write the repository's issues.
    default: ${{ github.token }}
  contact:
    description: How Crosshare can reach you; sent in the User-Agent. Set it if the repository's name has a word such as "scraper".
    default: ${{ github.server_url }}/${{ github.repository }}
  dry-run:
    description: Set to true to check without reporting.
    default: "false"
  watch:
    description: The service to check, crosshare or boards.
    default: crosshare
  boards-url:
    description: The Challenge Boards server's address, which the boards watch needs.
    default: ""
  max-age:
    description: How late a mini, or a job of Challenge Boards, may be.
    default: 48h
  app:
    description: The contract to hold the responses against; crosscue, none, or a file in the workspace.
    default: crosscue
  app-command:
    description: The app's own check, run in the contract's place with CROSSHARE_URL set.
    default: ""
  app-timeout:
    description: How long that command may take.
    default: 10m
  label:
    description: Labels for an issue that is opened, separated by commas or lines.
    default: ""
  source-repo:
    description: The repository to look for suspect commits in, or none.
    default: crosshare-org/crosshare
  heartbeat-url:
    description: A Healthchecks or Uptime Kuma address to ping after the run.
    default: ""
  upload-evidence:
    description: Set to true to upload the responses of a run that does not pass. They hold a puzzle, which anyone who can read the repository could download.
    default: "false"

outputs:
  status:
    description: pass, degraded or fail.
    value: ${{ steps.canary.outputs.status }}
  app:
    description: unaffected, impaired, broken or unknown; empty if no app was judged.
    value: ${{ steps.canary.outputs.app }}
  issue:
    description: The issue's number, if there is one.
    value: ${{ steps.canary.outputs.issue }}
  registry:
    description: The path of an SQL file with the dates and ids that the run read.
    value: ${{ steps.canary.outputs.registry }}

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
        MINIWATCH_WATCH: ${{ inputs.watch }}
        MINIWATCH_BOARDS_URL: ${{ inputs.boards-url }}
        MINIWATCH_MAX_AGE: ${{ inputs.max-age }}
        MINIWATCH_APP: ${{ inputs.app }}
        MINIWATCH_APP_COMMAND: ${{ inputs.app-command }}
        MINIWATCH_APP_TIMEOUT: ${{ inputs.app-timeout }}
        MINIWATCH_LABEL: ${{ inputs.label }}
        MINIWATCH_SOURCE_REPO: ${{ inputs.source-repo }}
        MINIWATCH_HEARTBEAT_URL: ${{ inputs.heartbeat-url }}
      run: |
        exec "$RUNNER_TEMP/miniwatch" canary --data-dir "$RUNNER_TEMP/miniwatch-data" --record "$RUNNER_TEMP/run.har"
    - if: ${{ failure() && inputs.upload-evidence == 'true' }}
      uses: actions/upload-artifact@v4
      with:
        name: miniwatch-${{ inputs.watch }}-evidence
        path: ${{ runner.temp }}/run.har
        if-no-files-found: ignore
        overwrite: true
        retention-days: 14
