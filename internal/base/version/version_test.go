package version

import "testing"

func TestFromModule(t *testing.T) {
	for in, want := range map[string]string{
		"v1.2.3":                             "1.2.3",
		"v1.2.3-rc.1":                        "1.2.3-rc.1",
		"v0.0.0-20270102150405-abcdefabcdef": source + "-dev+abcdefabcdef",
		"(devel)":                            source + "-dev",
	} {
		if got := fromModule(in); got != want {
			t.Errorf("fromModule(%q) = %q, want %q", in, got, want)
		}
	}
}
