groups:
  - name: miniwatch
    rules:
      - alert: MiniwatchDown
        expr: up{job="miniwatch"} == 0 or absent(up{job="miniwatch"})
        for: 10m
        annotations:
          summary: The miniwatch daemon is not answering.
      - alert: MiniwatchStoreUnreadable
        expr: miniwatch_store_readable == 0
        for: 5m
        annotations:
          summary: "miniwatch cannot read {{ $labels.store }}; `miniwatch status` says why."

      - alert: CrosshareBrokeTheApp
        expr: miniwatch_canary_app_status{status="broken"} == 1
        for: 10m
        annotations:
          summary: Crosshare's answers break the app. The status page says which features.
      - alert: CrosshareCanaryFailing
        expr: miniwatch_canary_failure{watch="crosshare"} == 1
        for: 10m
        annotations:
          summary: "The Crosshare canary is failing: {{ $labels.kind }}."
      - alert: CrosshareCanaryOverdue
        expr: miniwatch_canary_health{watch="crosshare",health=~"overdue|unknown"} == 1
        for: 30m
        annotations:
          summary: The Crosshare canary has missed its schedule.
      - alert: CrosshareDownloadsBlocked
        expr: miniwatch_downloads_blocked == 1
        for: 30m
        annotations:
          summary: "Crosshare has stopped miniwatch's downloads: {{ $labels.cause }}."

      - alert: BoardsCanaryFailing
        expr: miniwatch_canary_failure{watch="boards"} == 1
        for: 10m
        annotations:
          summary: "The Challenge Boards canary is failing: {{ $labels.kind }}."
      - alert: BoardsCanaryOverdue
        expr: miniwatch_canary_health{watch="boards",health=~"overdue|unknown"} == 1
        for: 30m
        annotations:
          summary: The Challenge Boards canary has missed its schedule.

      - alert: MiniwatchAlertUndelivered
        expr: miniwatch_outbox_oldest_age_seconds{queue=~"alerts.*"} > 3600
        annotations:
          summary: A canary report has waited over an hour for GitHub.
      - alert: MiniwatchResultsWaiting
        expr: miniwatch_outbox_oldest_age_seconds{queue="results"} > 86400
        annotations:
          summary: A result has waited over a day for Challenge Boards.
      - alert: MiniwatchUpdateNeeded
        expr: miniwatch_outbox_update_needed == 1
        annotations:
          summary: Challenge Boards refuses this version of miniwatch.
      - alert: MiniwatchTokenExpiring
        expr: (miniwatch_github_token_expiry_timestamp_seconds > 0) - time() < 14 * 86400
        annotations:
          summary: The GitHub token expires within two weeks.
      - alert: MiniwatchHousekeepingStalled
        expr: time() - miniwatch_housekeeping_last_run_timestamp_seconds > 2 * 86400
        for: 10m
        annotations:
          summary: Housekeeping has not run for two days.
