// Axes of charts and of the timeline.

/**
 * A round step that cuts a span into at most so many parts.
 * @param {number} span
 * @param {number} parts
 */
export function roundStep(span, parts) {
  const power = 10 ** Math.floor(Math.log10(span / parts));
  return power * ([1, 2, 5].find((factor) => span / (power * factor) <= parts) ?? 10);
}

/**
 * Maps values to pixels, between round ends.
 * @param {number[]} values at least one
 * @param {number} from the pixel of the lowest
 * @param {number} to
 * @param {number} spacing the least pixels between ticks
 */
export function scale(values, from, to, spacing) {
  let [low, high] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
  if (high - low <= Math.abs(high) * 1e-12) [low, high] = [low - Math.abs(low) / 10, high + (Math.abs(high) / 10 || 1)];
  const step = roundStep(high - low, Math.max(Math.floor(Math.abs(to - from) / spacing), 2));
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, i) => (first + i) * step),
    /** @type {(value: number) => number} */
    at: (value) => from + ((value / step - first) / (last - first)) * (to - from),
  };
}
