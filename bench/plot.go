package main

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"time"
)

// The plot's measures, in pixels.
const (
	labelWidth   = 105
	axisWidth    = 310
	panelWidth   = labelWidth + axisWidth + 30
	lineHeight   = 17
	legendHeight = 56
)

// A mark tells an engine by shape as well as colour. The outlines are SVG paths around the origin.
type mark struct{ colour, outline string }

const (
	circle   = "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0"
	square   = "M-3.5-3.5h7v7h-7z"
	diamond  = "M0-5l5 5l-5 5l-5-5z"
	triangle = "M0-5l4.5 8.5h-9z"
	bar      = "M-1-7h2v14h-2z"
)

var marks = map[string]mark{
	"fedquery-summary": {"#009e73", diamond},
	"fedquery":         {"#0072b2", circle},
	"hand":             {"#222222", bar},
	"jena":             {"#e69f00", square},
	"jena-assigned":    {"#8c6d31", square},
	"rdf4j":            {"#cc79a7", diamond},
	"comunica":         {"#d55e00", triangle},
}

// plot draws the tables of one latency as SVG: a row of panels for each workload, and a line of marks for each query.
func plot(tables []*table, latency time.Duration) string {
	tables = slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return t.latency != latency })
	var body strings.Builder
	var names []string
	scale := newScale(tables)
	left, top, width, height := 0, legendHeight, 2*panelWidth, legendHeight
	for i, t := range tables {
		if i > 0 && t.workload != tables[i-1].workload {
			left, top = 0, height
		}
		fmt.Fprintf(&body, "<g transform=\"translate(%d %d)\">\n%s</g>\n", left, top, t.panel(scale))
		left, height = left+panelWidth, top+(len(t.lines)+4)*lineHeight
		for _, e := range t.engines {
			if !slices.Contains(names, e.name) {
				names = append(names, e.name)
			}
		}
	}
	left = 16
	for _, name := range names {
		body.WriteString(marks[name].draw(float64(left), 16, true) + label(float64(left+10), 20, "start", name))
		left += 34 + 7*len(name)
	}
	body.WriteString(label(10, 40, "start", "Median time; further left is faster. A hollow mark reached the time limit. A wrong or failed answer has no mark."))
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="%[2]d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12">
<title>Time of each query for each engine</title>
<rect width="100%%" height="100%%" fill="white"/>
%[3]s</svg>
`, width, height, &body)
}

// A scale is a logarithmic axis between two powers of ten, in milliseconds.
type scale struct{ from, to float64 }

func newScale(tables []*table) scale {
	s := scale{from: 1, to: 2}
	for _, t := range tables {
		for _, l := range t.lines {
			for _, c := range l.cells {
				if c.hasTime() {
					s = scale{min(s.from, math.Floor(exponent(c))), max(s.to, math.Ceil(exponent(c)))}
				}
			}
		}
	}
	return s
}

func exponent(c cell) float64 { return math.Log10(c.time().Seconds() * 1000) }

func (s scale) x(exponent float64) float64 {
	return labelWidth + axisWidth*(exponent-s.from)/(s.to-s.from)
}

func (t *table) panel(s scale) string {
	var svg strings.Builder
	fmt.Fprintf(&svg, "<text x=\"%d\" y=\"%d\" font-weight=\"bold\">%s</text>\n", labelWidth, lineHeight, html.EscapeString(t.String()))
	bottom := float64(len(t.lines)+2) * lineHeight
	for power := s.from; power <= s.to; power++ {
		fmt.Fprintf(&svg, "<path d=\"M%.1f %dV%.0f\" stroke=\"#ccc\"/>\n", s.x(power), lineHeight*3/2, bottom-lineHeight/2)
		svg.WriteString(label(s.x(power), bottom+6, "middle", time.Duration(math.Pow(10, power+6)).String()))
	}
	for i, l := range t.lines {
		y := float64(i+2) * lineHeight
		fmt.Fprintf(&svg, "<path d=\"M%d %.0fh%d\" stroke=\"#eee\"/>\n%s", labelWidth, y, axisWidth, label(labelWidth-6, y+4, "end", l.query))
		for j, c := range l.cells {
			if c.hasTime() {
				svg.WriteString(marks[t.engines[j].name].draw(s.x(exponent(c)), y, c.err == nil))
			}
		}
	}
	return svg.String()
}

func (m mark) draw(x, y float64, filled bool) string {
	fill := "none"
	if filled {
		fill = m.colour
	}
	return fmt.Sprintf("<path transform=\"translate(%.1f %.0f)\" d=\"%s\" stroke=\"%s\" fill=\"%s\"/>\n", x, y, m.outline, m.colour, fill)
}

func label(x, y float64, anchor, text string) string {
	return fmt.Sprintf("<text x=\"%.1f\" y=\"%.0f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, html.EscapeString(text))
}
