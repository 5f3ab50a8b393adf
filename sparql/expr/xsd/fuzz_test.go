package xsd

import "testing"

// FuzzValues holds that whatever is read has a canonical form, which reads as the same value.
func FuzzValues(f *testing.F) {
	for _, text := range []string{"-012", "+1.50", "1.5e-7", "-INF", "-P1Y13M2DT25H0.5S", "2024-02-29T24:00:00-14:00", "-0001-12-31Z", "08:30:00.120", "--02-29"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"integer", "decimal", "float", "double"} {
			if n := ParseNumber(text, name); n.Valid() {
				if again := ParseNumber(n.String(), name); !again.Valid() || CompareExactly(n, again) != 0 {
					t.Errorf("the %s %s reads as %s", name, n, again)
				}
			}
		}
		for _, name := range []string{"duration", "yearMonthDuration", "dayTimeDuration"} {
			if d, ok := ParseDuration(text, name); ok {
				if again, ok := ParseDuration(d.String(), name); !ok || again != d {
					t.Errorf("the %s %s reads as %s", name, d, again)
				}
			}
		}
		for _, name := range []string{"dateTime", "date", "time", "gYear", "gYearMonth", "gMonthDay", "gMonth", "gDay"} {
			if m, ok := ParseMoment(text, name); ok {
				if again, ok := ParseMoment(m.String(), name); !ok || m.Compare(again) != 0 {
					t.Errorf("the %s %s reads as %s", name, m, again)
				}
			}
		}
	})
}
