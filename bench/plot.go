package main

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// savePlot draws the tables of one latency as SVG, in two columns of panels.
func savePlot(file string, tables []*table, latency time.Duration) error {
	tables = slices.DeleteFunc(slices.Clone(tables), func(t *table) bool { return t.latency != latency })
	tiles := draw.Tiles{Cols: 2, Rows: (len(tables) + 1) / 2, PadX: 20, PadY: 20}
	svg := vgsvg.New(1000, 260*vg.Length(tiles.Rows))
	for i, t := range tables {
		panel, err := t.panel()
		if err != nil {
			return err
		}
		panel.Draw(tiles.At(draw.New(svg), i%2, i/2))
	}
	var text bytes.Buffer
	if _, err := svg.WriteTo(&text); err != nil {
		return err
	}
	return os.WriteFile(file, text.Bytes(), 0o644)
}

// panel has a line of marks for each query.
func (t *table) panel() (*plot.Plot, error) {
	p := plot.New()
	p.Title.Text, p.X.Label.Text = t.String(), "Median ms (×: time limit; no mark: failed)"
	p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	p.Legend.Top, p.Legend.ThumbnailWidth, p.Legend.Padding = true, 40, 3
	p.X.Min, p.X.Max = 10, 100
	p.Add(plotter.NewGrid())
	shapes := []draw.GlyphDrawer{draw.CircleGlyph{}, draw.BoxGlyph{}, draw.PyramidGlyph{}, draw.RingGlyph{}}
	known := withBaseline("")
	for _, e := range t.engines {
		answered, err := plotter.NewScatter(t.column(e.name).points(nil))
		stopped, stoppedErr := plotter.NewScatter(t.column(e.name).points(errTimeLimit))
		if err := errors.Join(err, stoppedErr); err != nil {
			return nil, err
		}
		// An engine looks the same in every panel.
		style := max(slices.IndexFunc(known, func(other engine) bool { return other.name == e.name }), 0)
		answered.Color, answered.Shape, answered.Radius = plotutil.DarkColors[style%7], shapes[(style+style/4)%4], 3
		stopped.Color, stopped.Shape, stopped.Radius = answered.Color, draw.CrossGlyph{}, 3
		p.Add(answered, stopped)
		p.Legend.Add(e.name, answered)
	}
	var queries []string
	for _, l := range slices.Backward(t.lines) {
		queries = append(queries, l.query)
	}
	p.NominalY(queries...)
	p.Y.Min, p.Y.Max = -0.5, float64(len(queries))-0.5
	return p, nil
}

// points places the cells that ended with err, the first query at the top.
func (cells column) points(err error) (points plotter.XYs) {
	for i, c := range cells {
		if errors.Is(c.err, err) {
			points = append(points, plotter.XY{X: c.time().Seconds() * 1000, Y: float64(len(cells) - 1 - i)})
		}
	}
	return points
}
