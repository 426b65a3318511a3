package pagedata

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	. "github.com/miniwatch/miniwatch/internal/base/testkit"
)

func TestFind(t *testing.T) {
	t.Parallel()
	const script = `<script id="__NEXT_DATA__">1</script>`
	for page, want := range map[string]string{
		script: "1",
		`<SCRIPT type=x ID=__NEXT_DATA__>1</Script >`:                "1",
		`<script data-x="a>b" id='__NEXT_DATA__'>1</script>`:         "1",
		`<!-- <script id="__NEXT_DATA__">0</script> -->` + script:    "1",
		`<script>'<script id="__NEXT_DATA__">'</script>` + script:    "1",
		`<p>__NEXT_DATA__</p><script src="a.js"></script>` + script:  "1",
		`<script id="__NEXT_DATA__">{"cut`:                           `{"cut`,
		`<script id="__next_data__">1</script>`:                      "",
		`<script data-id="__NEXT_DATA__">1</script><!-- unclosed <s`: "",
	} {
		found, ok := Find([]byte(page))
		Equal(t, page, string(found.Data), want)
		Equal(t, page, ok, want != "")
	}
}

func TestDescribeQuotesNoValue(t *testing.T) {
	t.Parallel()
	for data, want := range map[string]string{
		``:          "nothing",
		`null`:      "null",
		`true`:      "a boolean",
		`15`:        "an integer",
		`15.0`:      "a number",
		`"HEART"`:   "a string",
		`["HEART"]`: "an array",
		`{}`:        "an empty object",
		`{"grid":"HEART","EMBER":1,"Valentine shape":2}`: "an object with the keys grid, (hidden)",
	} {
		Equal(t, data, Describe(gjson.Parse(data)), want)
	}
}

func TestParseRefuses(t *testing.T) {
	t.Parallel()
	_, err := Parse([]byte(strings.Repeat("[", 1_000_000)))
	Fails(t, err, "more than 200000 values")
	_, err = Parse([]byte(`{"grid":HEART}`))
	Equal(t, "error", err.Error(), "text that is not JSON")
}

func FuzzFind(f *testing.F) {
	f.Add(`<!-- --><script id="__NEXT_DATA__" nonce=x>{"a":[1]}</script>`)
	f.Fuzz(func(t *testing.T, page string) {
		script, _ := Find([]byte(page))
		Contains(t, page, string(script.Data))
		if value, err := Parse(script.Data); err == nil && strings.ContainsAny(Describe(value), "\n\"<") {
			t.Errorf("unsafe description %q", Describe(value))
		}
	})
}
