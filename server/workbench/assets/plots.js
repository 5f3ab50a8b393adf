// Draws bar, line and scatter charts.

import { svg } from './dom.js';
import { shortened } from './format.js';
import { scale } from './scale.js';

/** @typedef {{label: string, x: number, values: number[]}} Datum A row. It has a value, or NaN, for each series. A time is in days. */
/** @typedef {{data: Datum[], series: string[], xName: string, xKind: 'number' | 'time' | 'label'}} Plot */

export const day = 864e5;

const plain = new Intl.NumberFormat('en', { maximumSignificantDigits: 12, useGrouping: 'min2' });
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 6 });
/** @type {(n: number) => string} */
const figure = (n) => (Math.abs(n) < 1e6 ? plain : compact).format(n + 0);
/** @type {(plot: Plot) => number[]} */
const valuesOf = ({ data }) => data.flatMap(({ values }) => values).filter(Number.isFinite);
/** @type {(plot: Plot, datum: Datum, i: number) => SVGElement} */
const tip = ({ series }, { label, values }, i) => svg('title', {}, `${label}\n${series[i]}: ${values[i]}`);

/**
 * @param {Plot} plot
 * @param {string} kind
 * @param {number} width
 * @param {number} height
 * @param {SVGElement[]} parts
 */
function frame({ series, xName }, kind, width, height, parts) {
  let x = 12;
  const legend = series.flatMap((name, i) => {
    const key = [svg('rect', { class: `mark hue-${i}`, x, y: 7, width: 10, height: 10, rx: 2 }), svg('text', { x: x + 15, y: 12 }, name)];
    x += 30 + name.length * 7;
    return key;
  });
  const name = `A ${kind} chart of ${series.join(', ')} by ${xName}`;
  return svg('svg', { class: 'plot', width, height, role: 'img', 'aria-label': name }, ...legend, ...parts);
}

/**
 * The bars lie, so that long labels and narrow screens leave them readable.
 * @param {Plot} plot
 * @param {number} width
 */
export function drawBars(plot, width) {
  const { data, series } = plot;
  const characters = Math.min(Math.max(...data.map(({ label }) => label.length)), Math.floor(width / 21));
  const [left, top, thickness] = [characters * 7 + 24, 46, series.length > 1 ? 13 : 20];
  const band = series.length * thickness + 8;
  const bottom = top + data.length * band;
  const x = scale([0, ...valuesOf(plot)], left, width - 56, 80);
  return frame(plot, 'bar', width, bottom + 8, [
    ...x.ticks.flatMap((tick) => [
      svg('path', { class: 'rule', d: `M${x.at(tick)} ${top - 4}V${bottom}` }),
      svg('text', { class: 'middle', x: x.at(tick), y: top - 12 }, figure(tick)),
    ]),
    ...data.flatMap((datum, row) => [
      svg('text', { class: 'end label', x: left - 8, y: top + (row + 0.5) * band }, shortened(datum.label, characters)),
      ...datum.values.flatMap((value, i) => {
        if (!Number.isFinite(value)) return [];
        const [from, to, y] = [x.at(Math.min(value, 0)), x.at(Math.max(value, 0)), top + row * band + 4 + i * thickness];
        return [
          svg('rect', { class: `mark datum hue-${i}`, x: from, y, width: Math.max(to - from, 1), height: thickness - 1, rx: 2 }, tip(plot, datum, i)),
          svg('text', { x: to + 5, y: y + thickness / 2 }, figure(Number(value.toPrecision(6)))),
        ];
      }),
    ]),
  ]);
}

/**
 * @param {Plot} plot
 * @param {'line' | 'scatter'} kind
 * @param {number} width
 * @param {number} height
 */
export function drawPoints(plot, kind, width, height) {
  const { series, xName, xKind } = plot;
  const data = plot.data.toSorted((a, b) => a.x - b.x);
  const [left, right, top, bottom] = [64, width - 40, 32, height - 44];
  const x = scale(data.map((datum) => datum.x), left, right, xKind === 'number' ? 80 : 120);
  const y = scale(valuesOf(plot), bottom, top, 40);
  const withinDays = (data.at(-1)?.x ?? 0) - (data[0]?.x ?? 0) < 10;
  const tickText = {
    number: figure,
    time: (/** @type {number} */ tick) => new Date(Math.round(tick * day)).toISOString().slice(0, withinDays ? 16 : 10).replace('T', ' '),
    label: (/** @type {number} */ tick) => shortened(data.find((datum) => datum.x === tick)?.label ?? '', 15),
  }[xKind];
  return frame(plot, kind, width, height, [
    ...y.ticks.flatMap((tick) => [
      svg('path', { class: 'rule', d: `M${left} ${y.at(tick)}H${right}` }),
      svg('text', { class: 'end', x: left - 8, y: y.at(tick) }, figure(tick)),
    ]),
    ...x.ticks.map((tick) => svg('text', { class: 'middle', x: x.at(tick), y: bottom + 14 }, tickText(tick))),
    svg('text', { class: 'middle label', x: (left + right) / 2, y: height - 11 }, xKind === 'time' ? `${xName} (UTC)` : xName),
    ...series.flatMap((_, i) => {
      const points = data.filter(({ values }) => Number.isFinite(values[i]))
        .map((datum) => ({ datum, cx: x.at(datum.x), cy: y.at(datum.values[i] ?? 0) }));
      const r = points.length > 200 ? 2 : 4;
      return [
        ...(kind === 'line' ? [svg('polyline', { class: `hue-${i}`, points: points.map(({ cx, cy }) => `${cx},${cy}`).join(' ') })] : []),
        ...points.map(({ datum, cx, cy }) => svg('circle', { class: `mark datum hue-${i}`, cx, cy, r }, tip(plot, datum, i))),
      ];
    }),
  ]);
}
