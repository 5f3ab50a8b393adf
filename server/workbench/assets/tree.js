// Lays a plan out as a tree, in columns and levels.

/** @import { Step } from './types.js' */
/** @typedef {{step: Step, column: number, level: number, parent?: Place, inputs: Place[]}} Place */

/**
 * Puts each input as close to those before it as their levels allow, and centres each step over its inputs.
 * @param {Step} step
 * @param {Place} [parent]
 * @returns {[Place, ...Place[]]} the step and all below it, starting at column 0
 */
export function layOut(step, parent) {
  /** @type {Place} */
  const top = { step, column: 0, level: parent ? parent.level + 1 : 0, parent, inputs: [] };
  /** @type {[Place, ...Place[]]} */
  const places = [top];
  /** @type {number[]} the first free column on each level */
  const free = [];
  for (const input of step.inputs ?? []) {
    const branch = layOut(input, top);
    const shift = branch.reduce((most, { column, level }) => Math.max(most, (free[level] ?? 0) - column), 0);
    for (const place of branch) {
      place.column += shift;
      free[place.level] = Math.max(free[place.level] ?? 0, place.column + 1);
      places.push(place);
    }
    top.inputs.push(branch[0]);
  }
  top.column = ((top.inputs[0]?.column ?? 0) + (top.inputs.at(-1)?.column ?? 0)) / 2;
  return places;
}
