openapi: 3.1.0
info:
  title: miniwatch
  version: "1"
  description: >-
    Bodies are the JSON that the CLI prints with --json. Fields are only ever
    added, so ignore those you do not know. Each GET under /v1 has an ETag and
    honours If-None-Match. With --min-client, calls under /v1 must send
    X-Crosscue-Client as platform/X.Y.Z, unless they send the read token.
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
      security: [{}, {token: []}, {readToken: []}]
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
      description: If a store cannot be read, the answer is still 200. The parts that come from it are null.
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
      parameters:
        - {name: month, in: path, required: true, schema: {type: string}, example: 2026-11}
        - {$ref: "#/components/parameters/player"}
      responses:
        "200": {description: Newest first., content: {application/json: {schema: {$ref: "#/components/schemas/Listing"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/puzzles/{when}:
    get:
      summary: A puzzle with its solution.
      description: >-
        With format=ipuz the JSON is an ipuz document, not a Puzzle. If something is stored and
        Crosshare takes over 2.5 seconds, that is given as stale while the download goes on.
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
  /v1/registry:
    get:
      summary: Each day's canonical id, oldest first. It never waits on the network.
      security: [{}, {token: []}, {readToken: []}]
      parameters:
        - {name: since, in: query, description: The first month., schema: {type: string}, example: 2026-11}
        - {name: format, in: query, schema: {enum: [json, csv, sql], default: json}}
      responses:
        "200":
          description: The SQL can be loaded into SQLite or D1 again and again.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Registry"}}
            text/csv: {}
            application/sql: {}
        default: {$ref: "#/components/responses/Error"}
  /v1/registry/{day}:
    get:
      summary: One day of the registry. A withdrawn id gives the day that had it.
      security: [{}, {token: []}, {readToken: []}]
      parameters:
        - {name: day, in: path, required: true, description: A date or an id., schema: {type: string}, example: "2026-11-20"}
      responses:
        "200": {description: The day., content: {application/json: {schema: {$ref: "#/components/schemas/RegistryEntry"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/outbox:
    get:
      summary: The results that are not delivered, in order of id.
      description: >-
        With no limit it gives every entry. The answer is streamed, and its ETag is weak.
        If the store fails after the answer has begun, the connection is broken.
      parameters:
        - {name: all, in: query, description: Include the delivered., schema: {type: boolean}}
        - {name: limit, in: query, description: The size of a page., schema: {type: integer, minimum: 1}}
        - {name: after, in: query, description: The last id of the page before., schema: {type: integer, minimum: 0}}
      responses:
        "200":
          description: The entries.
          headers:
            Link: {description: "The next page, as rel=next, if this one is full.", schema: {type: string}}
          content: {application/json: {schema: {$ref: "#/components/schemas/Entries"}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/outbox/flush:
    post:
      summary: Try all that is queued or held, now, and give those entries. It goes on if the caller leaves.
      responses:
        "200": {$ref: "#/components/responses/Entries"}
        default: {$ref: "#/components/responses/Error"}
  /v1/results:
    post:
      summary: Queue a result, or an array of them. The answer comes once they are on disk.
      parameters: [{$ref: "#/components/parameters/player"}]
      requestBody:
        required: true
        description: At most 1 MiB.
        content:
          application/json:
            schema: {oneOf: [{$ref: "#/components/schemas/Result"}, {type: array, items: {$ref: "#/components/schemas/Result"}}]}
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
      parameters:
        - {name: watch, in: query, description: The default is all watches., schema: {$ref: "#/components/schemas/WatchName"}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200": {description: The latest first., content: {application/json: {schema: {$ref: "#/components/schemas/Runs"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Run a watch now, at most once a minute.
      description: A second call joins a check that is under way. The check goes on if the caller leaves.
      parameters:
        - {name: watch, in: query, description: The default is the daemon's first., schema: {$ref: "#/components/schemas/WatchName"}}
      responses:
        "200": {description: "The verdict, whatever it is.", content: {application/json: {schema: {$ref: "#/components/schemas/CheckedRun"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/canary/runs/{id}:
    get:
      summary: One run.
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200": {description: The run., content: {application/json: {schema: {$ref: "#/components/schemas/RunDetail"}}}}
        default: {$ref: "#/components/responses/Error"}
  /v1/canary/runs/{id}/evidence:
    get:
      summary: The responses that a run judged. They can hold a puzzle and its solution.
      description: Those of the last pass are kept, and of the first run of each diagnosis. Any other run gives 302 or 404.
      parameters: [{$ref: "#/components/parameters/run"}]
      responses:
        "200": {description: A HAR 1.2 file., content: {application/json: {}}}
        "302": {description: The evidence is that of the incident's first run with the same diagnosis.}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: Needed when the daemon has --api-token.}
    readToken: {type: http, scheme: bearer, description: "The daemon's --read-token, which opens only the registry and the metrics."}
  parameters:
    player: {name: player, in: query, schema: {type: string, default: me}}
    run: {name: id, in: path, required: true, description: "A run's id, or enough of its start.", schema: {type: string}}
  responses:
    Error:
      description: A failure.
      content: {application/json: {schema: {type: object, required: [error], properties: {error: {$ref: "#/components/schemas/Problem"}}}}}
    Entries:
      description: Results in the outbox.
      content: {application/json: {schema: {$ref: "#/components/schemas/Entries"}}}
  schemas:
    Date: {type: string, format: date}
    Time: {type: string, format: date-time}
    Cells: {type: array, items: {type: integer}, description: "Row-major indexes from 0, ascending."}
    Texts: {type: array, items: {type: string}}
    ByCell: {type: object, additionalProperties: {type: string}, description: From a cell's index to text.}
    WatchName: {enum: [crosshare, boards]}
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
        solvesError: {$ref: "#/components/schemas/Problem"}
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
              solved:
                type: object
                description: The player's result for the day, delivered or not.
                required: [date, completionType, elapsedMs]
                properties:
                  date: {$ref: "#/components/schemas/Date"}
                  completionType: {enum: [clean, checked, hinted, revealed]}
                  elapsedMs: {type: integer}
    Registry:
      type: object
      required: [entries]
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/RegistryEntry"}}
    RegistryEntry:
      type: object
      required: [date, id, firstSeenAt, formerIds]
      properties:
        date: {$ref: "#/components/schemas/Date"}
        id: {type: string}
        firstSeenAt: {$ref: "#/components/schemas/Time"}
        formerIds: {type: array, items: {type: string}, description: "The ids that the day has lost, oldest first."}
    Markup:
      type: array
      description: A text with its styles, given only if it has any. The spans' texts add up to the plain text.
      items:
        type: object
        required: [text]
        properties:
          text: {type: string}
          italic: {type: boolean}
          bold: {type: boolean}
          underline: {type: boolean}
          strike: {type: boolean}
          code: {type: boolean}
          sub: {type: boolean}
          sup: {type: boolean}
          spoiler: {type: boolean, description: Hide it until the reader asks.}
          link: {type: string, description: An http or https address.}
    ClueRef:
      type: object
      required: [direction, number]
      properties: {direction: {type: string}, number: {type: integer}}
    Clues:
      type: array
      items:
        type: object
        required: [number, text, row, col, length]
        properties:
          number: {type: integer}
          text: {type: string, description: "Plain text, which gives any spoiler away."}
          row: {type: integer}
          col: {type: integer}
          length: {type: integer}
          markup: {$ref: "#/components/schemas/Markup"}
          label: {type: string}
          enumeration: {type: string}
          continued: {type: array, items: {$ref: "#/components/schemas/ClueRef"}}
          partOf: {$ref: "#/components/schemas/ClueRef"}
          unclued: {type: boolean}
    Puzzle:
      type: object
      description: >-
        Only a puzzle that was read from a file has labels, given, progress, noSolution or omitted,
        or clues with more than markup. Crosshare's have none of them.
      required: [id, url, title, author, copyright, notes, width, height, rows, across, down, lossy, freshness]
      properties:
        id: {type: string}
        date: {$ref: "#/components/schemas/Date"}
        url: {type: string}
        title: {type: string}
        author: {type: string}
        copyright: {type: string}
        notes: {type: string}
        notesMarkup: {$ref: "#/components/schemas/Markup"}
        width: {type: integer}
        height: {type: integer}
        rows: {type: array, items: {type: array, items: {type: string}}, description: Solutions; a full stop is a block or a hidden cell.}
        across: {$ref: "#/components/schemas/Clues"}
        down: {$ref: "#/components/schemas/Clues"}
        circled: {$ref: "#/components/schemas/Cells"}
        shaded: {$ref: "#/components/schemas/Cells"}
        hidden: {$ref: "#/components/schemas/Cells"}
        bars: {type: object, properties: {right: {$ref: "#/components/schemas/Cells"}, below: {$ref: "#/components/schemas/Cells"}}}
        alternates: {type: array, items: {$ref: "#/components/schemas/ByCell"}, description: Other accepted solutions.}
        labels: {$ref: "#/components/schemas/ByCell"}
        given: {$ref: "#/components/schemas/ByCell"}
        progress:
          type: object
          required: [fill]
          properties:
            fill: {type: array, items: {$ref: "#/components/schemas/Texts"}}
            elapsedMs: {type: integer}
            revealed: {$ref: "#/components/schemas/Cells"}
            checked: {$ref: "#/components/schemas/Cells"}
        noSolution: {enum: [scrambled, absent, incomplete]}
        omitted: {$ref: "#/components/schemas/Texts"}
        lossy: {type: boolean, description: "Made from Crosshare's .puz export, not from its page."}
        freshness: {$ref: "#/components/schemas/Freshness"}
    Completion: {enum: [clean, checked, hinted, revealed, unsolved]}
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
        completionType: {$ref: "#/components/schemas/Completion"}
        cleanSolveEligible: {type: boolean, description: Must be true for a clean solve to be ranked.}
        idFromDate:
          type: boolean
          description: The id was looked up from the date, and follows a correction until delivery. It is ignored in a request.
    Entries:
      type: object
      required: [entries]
      properties:
        entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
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
        resendAt:
          type: string
          format: date-time
          description: When a delivered result is sent once more, in case an older one lands late.
        result: {$ref: "#/components/schemas/Result"}
        replaces:
          type: object
          description: The earlier result for the puzzle. Only the answer to a submit has it.
          required: [id, elapsedMs, completionType]
          properties: {id: {type: integer}, elapsedMs: {type: integer}, completionType: {$ref: "#/components/schemas/Completion"}}
    Score:
      type: object
      required: [rank, cleanSolves, avgClean, bestClean, totalClean]
      properties:
        rank: {type: integer}
        outOf: {type: integer}
        cleanSolves: {type: integer}
        avgClean: {type: string}
        bestClean: {type: string}
        totalClean: {type: string}
    Row:
      allOf: [{$ref: "#/components/schemas/Score"}]
      type: object
      required: [player]
      properties:
        player: {type: object, properties: {displayName: {type: string}, isMe: {type: boolean}}}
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
              rankingMode: {type: string, description: "Which figure ranks it: average_time, fastest_time or total_time."}
              myWeekly: {$ref: "#/components/schemas/Score"}
              weekly: {type: array, items: {$ref: "#/components/schemas/Row"}}
              lifetime: {type: array, items: {$ref: "#/components/schemas/Row"}}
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
          required: [puzzleId, title, route, status, page]
          properties:
            puzzleId: {type: string, description: Crosshare's id.}
            title: {type: string}
            route:
              type: string
              description: >-
                This is miniwatch's route, not the app's. It has the app's form, /solve/ID, but with Crosshare's id.
                Crosscue makes ids of its own, so the route opens nothing there.
            status: {enum: [new, solved]}
            page: {type: string, description: The path of the puzzle's page on this daemon.}
    IssueLink:
      type: object
      required: [number, url]
      properties: {number: {type: integer}, url: {type: string}}
    Issue:
      type: object
      description: What the last report did to the watch's issue.
      required: [action, open]
      properties:
        number: {type: integer}
        url: {type: string}
        action: {enum: [none, opened, commented, reopened, closed]}
        open: {type: boolean}
    Check:
      type: object
      description: What all forms of a run have.
      required: [id, watch, trigger, startedAt, status, stages]
      properties:
        id: {type: string}
        watch: {$ref: "#/components/schemas/WatchName"}
        trigger: {enum: [scheduled, manual, extra, confirm]}
        startedAt: {$ref: "#/components/schemas/Time"}
        status: {enum: [pass, degraded, fail]}
        kind: {type: string, description: That of the first worst stage.}
        unconfirmed: {type: boolean, description: "A first unreachable, which is reported only if it lasts."}
        quiet: {type: boolean, description: It is reported only if its diagnosis is new.}
        notes: {$ref: "#/components/schemas/Texts"}
        app:
          type: object
          description: Absent under --app none, and for the boards watch.
          required: [name, status]
          properties:
            name: {type: string}
            status: {enum: [unaffected, impaired, broken, unknown]}
            features: {type: array, items: {type: string}, description: Those that are hurt.}
            detail: {type: string}
            notes: {$ref: "#/components/schemas/Texts"}
        changes:
          type: array
          description: What differs in shape from the last pass.
          items:
            type: object
            required: [where, was, now]
            properties: {where: {type: string}, was: {type: string}, now: {type: string}}
        suspects:
          type: array
          description: Commits to the service's source since the last pass.
          items:
            type: object
            required: [sha, subject, url, date]
            properties:
              sha: {type: string}
              subject: {type: string}
              url: {type: string}
              date: {$ref: "#/components/schemas/Time"}
        stages:
          type: array
          items:
            type: object
            required: [name, status, detail, durationMs]
            properties:
              name: {enum: [listing, freshness, puzzle, export, past, app, health, purge, reconcile, setup]}
              status: {enum: [pass, degraded, fail, skipped]}
              kind: {type: string}
              detail: {type: string}
              url: {type: string}
              httpStatus: {type: integer}
              durationMs: {type: integer}
    Run:
      allOf: [{$ref: "#/components/schemas/Check"}]
      type: object
      properties:
        issue: {$ref: "#/components/schemas/IssueLink"}
    Runs:
      type: object
      required: [runs]
      properties:
        runs: {type: array, items: {$ref: "#/components/schemas/Run"}}
    RunDetail:
      allOf: [{$ref: "#/components/schemas/Run"}]
      type: object
      required: [headline]
      properties:
        headline: {type: string, description: "Who is hurt, in a sentence."}
        evidenceRun: {type: string, description: "The run whose responses show what this one found, if they are kept."}
        replay: {type: string, description: The shell lines that give the verdict again from them.}
    CheckedRun:
      allOf: [{$ref: "#/components/schemas/Check"}]
      type: object
      required: [headline]
      properties:
        headline: {type: string}
        issue: {$ref: "#/components/schemas/Issue"}
        undelivered: {$ref: "#/components/schemas/Problem"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Problem"}, description: The stores that the run had to do without.}
    Queue:
      type: [object, "null"]
      required: [queued, held, rejected, superseded, delivered, needNewer]
      properties:
        queued: {type: integer}
        held: {type: integer}
        rejected: {type: integer}
        superseded: {type: integer}
        delivered: {type: integer}
        needNewer: {type: integer, description: Held entries that only a newer miniwatch can send.}
        resends: {type: integer, description: Delivered entries that will be sent once more.}
        oldestAt: {$ref: "#/components/schemas/Time"}
        sender:
          type: object
          description: The process that is sending, if one is.
          required: [stalled]
          properties:
            pid: {type: integer}
            since: {$ref: "#/components/schemas/Time"}
            activeAt: {$ref: "#/components/schemas/Time"}
            stalled: {type: boolean, description: It has made no progress for over a minute.}
        stoppages:
          type: array
          description: The holds that keep entries waiting.
          items:
            type: object
            required: [scope, reason, detail, since, until]
            properties:
              scope: {enum: [group, everything, outage]}
              group: {type: string}
              reason: {type: string}
              detail: {type: string}
              since: {$ref: "#/components/schemas/Time"}
              until: {$ref: "#/components/schemas/Time"}
              firm: {type: boolean, description: The server named its end.}
    Watch:
      type: object
      required: [watch, service, health, headline, running, schedule, alerts]
      properties:
        watch: {$ref: "#/components/schemas/WatchName"}
        service: {type: string}
        health: {enum: [healthy, degraded, failing, confirming, overdue, unknown]}
        headline: {type: string}
        running: {type: boolean, description: A check is under way.}
        last: {$ref: "#/components/schemas/Run"}
        lastScheduledAt: {$ref: "#/components/schemas/Time"}
        lastPassAt: {$ref: "#/components/schemas/Time"}
        failingSince: {$ref: "#/components/schemas/Time"}
        schedule: {type: string}
        nextRunAt: {$ref: "#/components/schemas/Time"}
        repo: {type: string}
        issue: {$ref: "#/components/schemas/Issue"}
        tokenExpiresAt: {$ref: "#/components/schemas/Time"}
        alerts: {$ref: "#/components/schemas/Queue"}
    Status:
      type: object
      description: Canary and alerts are those of the crosshare watch.
      required: [version, daemonRunning, watches, canary, archive, outbox, alerts, solver, housekeeping, warnings]
      properties:
        version: {type: string}
        daemonRunning: {type: boolean}
        watches: {type: array, items: {$ref: "#/components/schemas/Watch"}, description: Those in use.}
        canary: {$ref: "#/components/schemas/Watch"}
        alerts: {$ref: "#/components/schemas/Queue"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Problem"}}
        unreadable: {type: array, items: {type: string}, description: "The database files that failed, such as archive.db."}
        outbox:
          allOf: [{$ref: "#/components/schemas/Queue"}]
          type: [object, "null"]
          required: [updateNeeded]
          properties:
            updateNeeded: {type: boolean}
        archive:
          type: [object, "null"]
          required: [months, puzzles]
          properties:
            site: {type: string}
            months: {type: integer}
            puzzles: {type: integer}
            newest: {$ref: "#/components/schemas/Date"}
            blocked: {$ref: "#/components/schemas/Problem"}
        idChanges:
          type: array
          description: The days whose mini was replaced or moved in the last 14 days.
          items:
            type: object
            required: [date, formerId, seenAt]
            properties:
              date: {$ref: "#/components/schemas/Date"}
              formerId: {type: string}
              id: {type: string}
              movedTo: {$ref: "#/components/schemas/Date"}
              seenAt: {$ref: "#/components/schemas/Time"}
        solver:
          type: [object, "null"]
          required: [player, solves, streak, solvedToday]
          properties:
            player: {type: string}
            solves: {type: integer}
            streak: {$ref: "#/components/schemas/Streak"}
            bestMs: {type: integer}
            solvedToday: {type: boolean}
        housekeeping:
          type: [object, "null"]
          required: [purgedRuns, purgedAlerts]
          properties:
            lastRunAt: {$ref: "#/components/schemas/Time"}
            purgedRuns: {type: integer}
            purgedAlerts: {type: integer}
