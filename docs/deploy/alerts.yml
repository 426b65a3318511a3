groups:
  - name: miniwatch
    rules:
      - alert: MiniwatchDown
        expr: up{job="miniwatch"} == 0 or absent(up{job="miniwatch"})
        for: 10m
        annotations:
          summary: The miniwatch daemon is not answering.
      - alert: CrosshareCanaryFailing
        expr: miniwatch_canary_failure == 1
        for: 10m
        annotations:
          summary: "The Crosshare canary is failing: {{ $labels.kind }}."
      - alert: CrosshareCanaryOverdue
        expr: miniwatch_canary_health{health=~"overdue|unknown"} == 1
        for: 30m
        annotations:
          summary: The canary has missed its schedule.
      - alert: MiniwatchAlertUndelivered
        expr: miniwatch_outbox_oldest_age_seconds{queue="alerts"} > 3600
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
