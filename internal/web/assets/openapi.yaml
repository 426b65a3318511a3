openapi: 3.1.0
info:
  title: miniwatch
  version: "1"
  description: >-
    Bodies are the JSON that the CLI prints with --json. Fields are only ever
    added, so ignore those you do not know. Each GET under /v1 has an ETag and
    honours If-None-Match. With --min-client, calls under /v1 must send
    X-Crosscue-Client as platform/X.Y.Z.
  license: {name: MIT, identifier: MIT}
servers: [{url: /}]
security: [{}, {token: []}]

paths:
  /healthz:
    get:
      summary: Whether the daemon's own stores answer. It needs no token.
      security: []
      responses:
        "200": {description: They do., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": {description: They do not., content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  /metrics:
    get:
      summary: Prometheus metrics.
      responses:
        "200": {description: The text format., content: {text/plain: {}}}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      summary: This file.
      responses:
        "200": {description: OpenAPI 3.1., content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/status:
    get:
      summary: Everything at a glance. It never waits on the network.
      parameters: [{$ref: "#/components/parameters/player"}]
      responses:
        "200": {description: The status., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/months:
    get:
      summary: What is stored of each month.
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/Months"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/months/{month}:
    get:
      summary: A month's minis.
      parameters: [{name: month, in: path, required: true, schema: {type: string}, example: 2026-11}]
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/Listing"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/puzzles/{when}:
    get:
      summary: A puzzle with its solution.
      parameters:
        - {name: when, in: path, required: true, description: "newest, today, yesterday, a date or an id.", schema: {type: string}, example: newest}
        - {name: format, in: query, schema: {enum: [json, puz, ipuz], default: json}}
      responses:
        "200":
          description: A .puz or ipuz file has its freshness in the headers.
          headers:
            X-Miniwatch-Stale: {schema: {type: boolean}}
            X-Miniwatch-Fetched-At: {schema: {type: string, format: date-time}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Puzzle"}}
            application/x-crossword: {}
        default: {$ref: "#/components/responses/Error"}
  /v1/outbox:
    get:
      summary: The results that are not delivered.
      parameters: [{name: all, in: query, description: Include the delivered., schema: {type: boolean}}]
      responses:
        "200": {$ref: "#/components/responses/Entries"}
        default: {$ref: "#/components/responses/Error"}
  /v1/outbox/flush:
    post:
      summary: Try all that is queued or held, now.
      responses:
        "200": {$ref: "#/components/responses/Entries"}
        default: {$ref: "#/components/responses/Error"}
  /v1/results:
    post:
      summary: Queue a result, or an array of them. The answer comes once they are on disk.
      parameters: [{$ref: "#/components/parameters/player"}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Result"}}}}
      responses:
        "202": {$ref: "#/components/responses/Entries"}
        default: {$ref: "#/components/responses/Error"}
  /v1/standings:
    get:
      summary: Flush, then give a player's boards; in an outage, the last that were seen.
      parameters: [{$ref: "#/components/parameters/player"}]
      responses:
        "200": {description: The standings., content: {application/json: {schema: {$ref: "#/components/schemas/Standings"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/widget:
    get:
      summary: Streak and today's mini, in the shape of crosscue_widget_v1. It never waits on the network.
      parameters: [{$ref: "#/components/parameters/player"}]
      responses:
        "200": {description: The widget., content: {application/json: {schema: {$ref: "#/components/schemas/Widget"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/canary/runs:
    get:
      summary: Past runs.
      parameters: [{name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}]
      responses:
        "200":
          description: The latest first.
          content: {application/json: {schema: {type: object, required: [runs], properties: {runs: {type: array, items: {$ref: "#/components/schemas/Run"}}}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Run the canary now, at most once a minute.
      responses:
        "200": {description: "The verdict, whatever it is.", content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed when the daemon has --api-token.}
  parameters:
    player: {name: player, in: query, schema: {type: string, default: me}}
  responses:
    Error:
      description: A failure.
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {$ref: "#/components/schemas/Problem"}}}}}
    Entries:
      description: Results in the outbox.
      content: {application/json: {schema: {type: object, required: [entries], properties: {entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}}}}}
  schemas:
    Date: {type: string, format: date}
    Time: {type: string, format: date-time}
    Cells: {type: array, items: {type: integer}, description: "Row-major indexes from 0, ascending."}
    Health: {type: object, required: [status], properties: {status: {enum: [ok, failing]}}}
    Problem:
      type: object
      required: [kind, message]
      properties:
        kind: {type: string}
        message: {type: string}
        code: {enum: [client_too_old], description: Only with 426.}
    Freshness:
      type: object
      required: [stale]
      properties:
        stale: {type: boolean}
        fetchedAt: {$ref: "#/components/schemas/Time"}
        error: {$ref: "#/components/schemas/Problem"}
    Months:
      type: object
      required: [months]
      properties:
        months:
          type: array
          items:
            type: object
            required: [month, listed, saved]
            properties:
              month: {type: string}
              listed: {type: [integer, "null"], description: Null if the month was never fetched.}
              saved: {type: integer}
              fetchedAt: {$ref: "#/components/schemas/Time"}
    Listing:
      type: object
      required: [month, entries, freshness]
      properties:
        month: {type: string}
        freshness: {$ref: "#/components/schemas/Freshness"}
        entries:
          type: array
          items:
            type: object
            required: [date, id, title, author, url, saved]
            properties:
              date: {$ref: "#/components/schemas/Date"}
              id: {type: string}
              title: {type: string}
              author: {type: string}
              width: {type: integer}
              height: {type: integer}
              url: {type: string}
              saved: {type: boolean}
    Clues:
      type: array
      items:
        type: object
        required: [number, text, row, col, length]
        properties: {number: {type: integer}, text: {type: string}, row: {type: integer}, col: {type: integer}, length: {type: integer}}
    Puzzle:
      type: object
      required: [id, url, title, author, copyright, notes, width, height, rows, across, down, lossy, freshness]
      properties:
        id: {type: string}
        date: {$ref: "#/components/schemas/Date"}
        url: {type: string}
        title: {type: string}
        author: {type: string}
        copyright: {type: string}
        notes: {type: string}
        width: {type: integer}
        height: {type: integer}
        rows: {type: array, items: {type: array, items: {type: string}}, description: Solutions; a full stop is a block or a hidden cell.}
        across: {$ref: "#/components/schemas/Clues"}
        down: {$ref: "#/components/schemas/Clues"}
        circled: {$ref: "#/components/schemas/Cells"}
        shaded: {$ref: "#/components/schemas/Cells"}
        hidden: {$ref: "#/components/schemas/Cells"}
        bars: {type: object, properties: {right: {$ref: "#/components/schemas/Cells"}, below: {$ref: "#/components/schemas/Cells"}}}
        alternates: {type: array, items: {type: object}, description: "Other accepted solutions, each from cell index to letters."}
        lossy: {type: boolean}
        freshness: {$ref: "#/components/schemas/Freshness"}
    Result:
      type: [object, "null"]
      description: A Challenge Boards request body. It needs sourcePuzzleId or publishedOn. In an entry it is null if damaged.
      required: [sourceId, completedAt, elapsedMs, completionType]
      properties:
        sourceId: {enum: [crosshare_daily_mini]}
        sourcePuzzleId: {type: string}
        puzzleTitle: {type: string}
        publishedOn: {$ref: "#/components/schemas/Date"}
        completedAt: {$ref: "#/components/schemas/Time"}
        elapsedMs: {type: integer, minimum: 3000}
        completionType: {enum: [clean, checked, hinted, revealed, unsolved]}
        cleanSolveEligible: {type: boolean, description: Must be true for a clean solve to be ranked.}
    Entry:
      type: object
      required: [id, player, state, reason, attempts, submittedAt, result]
      properties:
        id: {type: integer}
        player: {type: string}
        state: {enum: [queued, held, rejected, superseded, delivered]}
        reason: {type: string}
        detail: {type: string}
        attempts: {type: integer}
        submittedAt: {$ref: "#/components/schemas/Time"}
        result: {$ref: "#/components/schemas/Result"}
    Score:
      type: object
      required: [rank, cleanSolves, avgClean, bestClean, totalClean]
      properties:
        rank: {type: integer}
        outOf: {type: integer}
        player: {type: object, properties: {displayName: {type: string}, isMe: {type: boolean}}}
        cleanSolves: {type: integer}
        avgClean: {type: string}
        bestClean: {type: string}
        totalClean: {type: string}
    Standings:
      type: object
      required: [player, week, boards, freshness]
      properties:
        player: {type: string}
        week: {$ref: "#/components/schemas/Date"}
        freshness: {$ref: "#/components/schemas/Freshness"}
        boards:
          type: array
          items:
            type: object
            properties:
              id: {type: string}
              name: {type: string}
              playerCount: {type: integer}
              rankingMode: {type: string}
              myWeekly: {$ref: "#/components/schemas/Score"}
              weekly: {type: array, items: {$ref: "#/components/schemas/Score"}}
              lifetime: {type: array, items: {$ref: "#/components/schemas/Score"}}
    Streak: {type: object, required: [current, best], properties: {current: {type: integer}, best: {type: integer}}}
    Widget:
      type: object
      required: [version, streak, today, leaderboard, freshness]
      properties:
        version: {enum: [1]}
        streak: {$ref: "#/components/schemas/Streak"}
        leaderboard: {type: "null"}
        freshness: {$ref: "#/components/schemas/Freshness"}
        today:
          type: [object, "null"]
          required: [puzzleId, title, route, status]
          properties: {puzzleId: {type: string}, title: {type: string}, route: {type: string}, status: {enum: [new, solved]}}
    Issue:
      type: object
      required: [action, open]
      properties:
        number: {type: integer}
        url: {type: string}
        action: {enum: [none, opened, commented, reopened, closed]}
        open: {type: boolean}
    Run:
      type: object
      required: [id, trigger, startedAt, status, stages]
      properties:
        id: {type: string}
        trigger: {enum: [scheduled, manual, extra, confirm]}
        startedAt: {$ref: "#/components/schemas/Time"}
        status: {enum: [pass, degraded, fail]}
        kind: {type: string}
        unconfirmed: {type: boolean}
        quiet: {type: boolean}
        issue: {$ref: "#/components/schemas/Issue"}
        undelivered: {$ref: "#/components/schemas/Problem"}
        stages:
          type: array
          items:
            type: object
            required: [name, status, detail, durationMs]
            properties:
              name: {enum: [listing, freshness, puzzle, export]}
              status: {enum: [pass, degraded, fail, skipped]}
              kind: {type: string}
              detail: {type: string}
              url: {type: string}
              httpStatus: {type: integer}
              durationMs: {type: integer}
    Queue:
      type: object
      required: [queued, held, rejected, superseded, delivered, needNewer]
      properties:
        queued: {type: integer}
        held: {type: integer}
        rejected: {type: integer}
        superseded: {type: integer}
        delivered: {type: integer}
        needNewer: {type: integer}
        updateNeeded: {type: boolean}
        oldestAt: {$ref: "#/components/schemas/Time"}
        stoppages:
          type: array
          items:
            type: object
            properties:
              scope: {enum: [group, everything, outage]}
              group: {type: string}
              reason: {type: string}
              detail: {type: string}
              since: {$ref: "#/components/schemas/Time"}
              until: {$ref: "#/components/schemas/Time"}
    Status:
      type: object
      required: [version, daemonRunning, canary, archive, outbox, alerts, solver, housekeeping, warnings]
      properties:
        version: {type: string}
        daemonRunning: {type: boolean}
        outbox: {$ref: "#/components/schemas/Queue"}
        alerts: {$ref: "#/components/schemas/Queue"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        canary:
          type: object
          required: [health, schedule]
          properties:
            health: {enum: [healthy, degraded, failing, confirming, overdue, unknown]}
            last: {$ref: "#/components/schemas/Run"}
            lastScheduledAt: {$ref: "#/components/schemas/Time"}
            lastPassAt: {$ref: "#/components/schemas/Time"}
            failingSince: {$ref: "#/components/schemas/Time"}
            schedule: {type: string}
            nextRunAt: {$ref: "#/components/schemas/Time"}
            repo: {type: string}
            issue: {$ref: "#/components/schemas/Issue"}
            tokenExpiresAt: {$ref: "#/components/schemas/Time"}
        archive:
          type: object
          required: [months, puzzles]
          properties:
            site: {type: string}
            months: {type: integer}
            puzzles: {type: integer}
            newest: {$ref: "#/components/schemas/Date"}
            blocked: {$ref: "#/components/schemas/Problem"}
        solver:
          type: object
          required: [player, solves, streak, solvedToday]
          properties:
            player: {type: string}
            solves: {type: integer}
            streak: {$ref: "#/components/schemas/Streak"}
            bestMs: {type: integer}
            solvedToday: {type: boolean}
        housekeeping:
          type: object
          properties: {lastRunAt: {$ref: "#/components/schemas/Time"}, purgedRuns: {type: integer}, purgedAlerts: {type: integer}}
