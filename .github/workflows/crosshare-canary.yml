name: Crosshare canary

on:
  schedule:
    - cron: "17 6 * * 1"
  workflow_dispatch:
    inputs:
      dry-run:
        description: Check without reporting
        type: boolean
        default: false

permissions:
  contents: read
  issues: write

concurrency:
  group: crosshare-canary

jobs:
  canary:
    # A fork inherits the schedule, but not Crosshare's consent.
    if: github.event_name != 'schedule' || github.repository == 'miniwatch/miniwatch'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/canary
        with:
          dry-run: ${{ inputs.dry-run }}
          heartbeat-url: ${{ secrets.CANARY_HEARTBEAT_URL }}
