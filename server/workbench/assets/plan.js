// The plan as a tree. Rows flow from the members at the bottom to the answer at the top.

import { byId, clamp, element, placeholder } from './dom.js';
import { number, shortNumber } from './format.js';
import { highlight } from './highlight.js';
import { tokenize } from './lexer.js';
import { hue } from './names.js';

/** @import { Plan, Step } from './types.js' */
/** @typedef {{step: Step, x: number, y: number, parent?: Place, inputs: Place[]}} Place */

/** As .step in views.css. */
const card = { width: 264, height: 48 };
const gap = { x: 20, y: 22 };

/**
 * Gives each leaf a column, and centres each other step over its inputs.
 * @param {Step} root
 * @returns {Place[]} each step before its inputs
 */
function layOut(root) {
  /** @type {Place[]} */
  const places = [];
  let leaves = 0;
  /** @type {(step: Step, y: number, parent?: Place) => Place} */
  const put = (step, y, parent) => {
    /** @type {Place} */
    const place = { step, x: 0, y, parent, inputs: [] };
    places.push(place);
    place.inputs = (step.inputs ?? []).map((input) => put(input, y + card.height + gap.y, place));
    const [first, last] = [place.inputs[0], place.inputs.at(-1)];
    place.x = first && last ? (first.x + last.x) / 2 : leaves++ * (card.width + gap.x);
    return place;
  };
  put(root, 0);
  return places;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function svg(tag, attributes) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/**
 * The lines from a step's inputs, each the thicker the more rows it carries.
 * @param {Place} place
 */
function edges({ x, y, inputs }) {
  const [middle, bottom] = [card.width / 2, y + card.height];
  return inputs.map((input) => svg('path', {
    d: `M${input.x + middle} ${input.y}C${input.x + middle} ${bottom} ${x + middle} ${input.y} ${x + middle} ${bottom}`,
    'stroke-width': Math.min(1.25 + Math.log10(1 + (input.step.actualRows ?? input.step.estimatedRows)), 8),
  }));
}

/**
 * Whether a step gave far more rows than the planner expected. Fewer are normal under LIMIT and in a bind join.
 * @param {Step} step
 */
const underestimated = ({ actualRows = 0, estimatedRows }) => actualRows >= 100 && actualRows > 10 * estimatedRows;

/** @param {Step} step */
function drawStep(step) {
  const actual = step.actualRows === undefined ? '' : `${shortNumber(step.actualRows)} ${step.actualRows === 1 ? 'row' : 'rows'}`;
  return element('button', { class: `step ${step.member ? `asks ${hue(step.member)}` : ''}`, title: step.detail ?? '' },
    element('strong', {}, step.operator), element('span', { class: 'actual' }, actual),
    element('code', {}, step.detail ?? ''),
    element('span', { class: `estimate ${underestimated(step) ? 'off' : ''}` }, `est. ${shortNumber(step.estimatedRows)}`));
}

/** @param {string} text */
function code(text) {
  const view = element('div', { class: 'listing' });
  highlight(view, tokenize(text.trimEnd()));
  return view;
}

/** @param {Step} step */
function aboutStep(step) {
  const facts = Object.entries({
    Member: step.member,
    'Estimated rows': number(step.estimatedRows),
    'Actual rows': step.actualRows === undefined ? undefined : number(step.actualRows),
  }).flatMap(([name, value]) => (value ? [element('dt', {}, name), element('dd', {}, value)] : []));
  return [
    element('h3', { class: 'operator' }, step.operator),
    ...(step.detail ? [element('div', { class: 'listing' }, step.detail)] : []),
    element('dl', {}, ...facts),
    ...(underestimated(step) ? [element('p', { class: 'note warning' }, 'This step gave over ten times the rows that the planner expected.')] : []),
    ...(step.request ? [element('h3', {}, 'What the member is sent'), code(step.request)] : []),
  ];
}

/** @param {Plan} plan */
function aboutPlan({ assignment, pruned = [] }) {
  return [
    element('h3', {}, 'Which member answers what'), code(assignment),
    ...pruned.map(({ pattern, members }) => element('p', { class: 'note' }, `By the summary, not asked for ${pattern}: ${members.join(', ')}`)),
    element('p', { class: 'note' }, 'Choose a step to see its details and its request.'),
  ];
}

export class PlanView {
  #panel = byId('plan', HTMLElement);
  #picture = element('div', { class: 'picture', role: 'group', 'aria-label': 'Steps of the plan' });
  #scroller = element('div', { class: 'canvas', tabindex: -1 }, this.#picture);
  #about = element('div', { class: 'about', tabindex: 0, role: 'region', 'aria-label': 'Details' });
  #size = { width: 1, height: 1 };
  /** The index of the chosen step, or -1. */
  #chosen = -1;
  /** @type {Plan | undefined} */
  #plan;

  constructor() {
    new ResizeObserver(() => this.#fit()).observe(this.#scroller, { box: 'border-box' });
  }

  /** @param {string} hint */
  clear(hint) {
    this.#chosen = -1;
    this.#panel.replaceChildren(placeholder('No plan', hint));
  }

  /** @param {Plan} plan */
  show(plan) {
    this.#plan = plan;
    const places = layOut(plan.root);
    const focused = [...this.#picture.children].findIndex((child) => child === document.activeElement);
    this.#size = {
      width: places.reduce((most, { x }) => Math.max(most, x), 0) + card.width,
      height: places.reduce((most, { y }) => Math.max(most, y), 0) + card.height,
    };
    const lines = svg('svg', { ...this.#size, 'aria-hidden': 'true' });
    lines.append(...places.flatMap(edges));
    this.#picture.replaceChildren(...places.map((place, i) => {
      const button = drawStep(place.step);
      button.style.translate = `${place.x}px ${place.y}px`;
      button.tabIndex = i === Math.max(this.#chosen, 0) ? 0 : -1;
      button.ariaPressed = String(i === this.#chosen);
      button.onclick = () => this.#choose(i === this.#chosen ? -1 : i, i);
      button.onkeydown = (event) => this.#key(event, places, place);
      return button;
    }), lines);
    const chosen = places[this.#chosen];
    this.#about.replaceChildren(...(chosen ? aboutStep(chosen.step) : aboutPlan(plan)));
    if (!this.#scroller.isConnected) this.#panel.replaceChildren(this.#scroller, this.#about);
    this.#fit();
    this.#focus(focused, { preventScroll: true });
  }

  /** Shrinks the picture to the room that there is, as long as it stays readable. */
  #fit() {
    const padding = 36;
    const { offsetWidth, offsetHeight } = this.#scroller;
    const { width, height } = this.#size;
    this.#picture.style.zoom = String(clamp(Math.min((offsetWidth - padding) / width, (offsetHeight - padding) / height), 0.8, 1));
  }

  /**
   * @param {number} chosen
   * @param {number} focused
   */
  #choose(chosen, focused) {
    this.#chosen = chosen;
    if (this.#plan) this.show(this.#plan);
    this.#focus(focused, {});
  }

  /**
   * @param {number} index
   * @param {FocusOptions} options
   */
  #focus(index, options) {
    const button = this.#picture.children[index];
    if (button instanceof HTMLElement) button.focus(options);
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Place[]} places
   * @param {Place} place
   */
  #key(event, places, place) {
    const level = places.filter(({ y }) => y === place.y);
    const at = level.indexOf(place);
    const next = { ArrowUp: place.parent, ArrowDown: place.inputs[0], ArrowLeft: level[at - 1], ArrowRight: level[at + 1] }[event.key];
    if (!next) return;
    event.preventDefault();
    this.#choose(places.indexOf(next), places.indexOf(next));
  }
}
