// Figures for people.

const whole = new Intl.NumberFormat('en');
const rough = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat('en', { notation: 'compact' });

/** @type {(n: number) => string} */
export const number = (n) => whole.format(n);

/** @type {(n: number) => string} */
export const shortNumber = (n) => (n < 1e6 ? whole.format(n) : n < 1e15 ? compact.format(n) : n.toExponential(0));

/** @type {(n: number, noun: string, plural?: string) => string} */
export const count = (n, noun, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`;

/** @type {(text: string, most: number) => string} */
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** @param {number} nanoseconds */
export function duration(nanoseconds) {
  const ms = nanoseconds / 1e6;
  if (ms < 999.5) return `${rough.format(Math.round(ms * 100) / 100)} ms`;
  return `${rough.format(ms / 1000)} s`;
}

/** @param {number} n */
export function bytes(n) {
  if (n < 1000) return `${n} B`;
  return n < 999_500 ? `${rough.format(n / 1e3)} kB` : `${rough.format(n / 1e6)} MB`;
}
