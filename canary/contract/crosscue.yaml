# What Crosscue 1.6.1 needs of Crosshare. To follow a change in the app, save
# this file, edit it, and give it to `miniwatch canary --app FILE`.
name: Crosscue

# Each feature needs "today" (the newest mini) or "past" (the earlier ones).
features:
  - name: daily download
    needs: today
  - name: Past puzzles
    needs: past
  - name: Boards eligibility
    needs: today

maxRedirects: 5

listing:
  path: /dailyminis/{year}/{month}
  maxBytes: 10485760
  # The JSON is in the first <script> tag that has each of these, spelt exactly so.
  script:
    has:
      - id="__NEXT_DATA__"
      - type="application/json"
    inOrder: true
  # Keys are case-sensitive. Any path can be several, as in "entry.id or entry.uid".
  entries: props.pageProps.puzzles
  # The app skips an entry that lacks the day, the id or a required value.
  day:
    at: entry[0]
    as: integer # or number (15.0), digits ("15") or date ("2026-12-15")
    from: 1
  id:
    at: entry[1].id
  title:
    at: entry[1].title
    required: true
  author:
    at: entry[1].authorName
  width:
    at: entry[1].size.cols
    as: integer
  height:
    at: entry[1].size.rows
    as: integer

puz:
  path: /api/puz/{id}
  maxBytes: 5242880
  # Whether bytes may come before the header.
  skipsPreamble: false
  minSide: 2
  refuses:
    - scrambled
    - hidden cells
  text: utf-8 or latin-1
  # The key that it looks up for a cell's GRBS byte. The format's rule is "byte-1".
  rebusKey: byte or byte-1
