// The plan as a tree. Rows flow from the members at the bottom to the answer at the top.

import { byId, clamp, element, placeholder, svg } from './dom.js';
import { count, number, shortNumber } from './format.js';
import { highlight } from './highlight.js';
import { tokenize, tokenizeSQL } from './lexer.js';
import { hue } from './names.js';
import { aboutRequest } from './requests.js';
import { layOut } from './tree.js';

/** @import { Run } from './run.js' */
/** @import { Plan, Step } from './types.js' */
/** @import { Place } from './tree.js' */

/** As .step in views.css. */
const card = { width: 300, height: 44 };
const mostRequests = 20;
const gap = { x: 20, y: 18 };

/** @type {(place: Place) => {x: number, y: number}} */
const corner = ({ column, level }) => ({ x: column * (card.width + gap.x), y: level * (card.height + gap.y) });

/**
 * The line from a step to the one above, the thicker the more rows it carries.
 * @param {Place} place
 */
function edge(place) {
  if (!place.parent) return [];
  const [from, to] = [corner(place), corner(place.parent)];
  const [fromX, toX, toY] = [from.x + card.width / 2, to.x + card.width / 2, to.y + card.height];
  const { actualRows, estimatedRows, guessed } = place.step;
  return svg('path', {
    d: `M${fromX} ${from.y}C${fromX} ${toY} ${toX} ${from.y} ${toX} ${toY}`,
    'stroke-width': Math.min(1.25 + Math.log10(1 + (actualRows ?? (guessed ? 0 : estimatedRows))), 8),
  });
}

/**
 * Whether a step gave far more rows than the planner expected. Fewer are normal under LIMIT and in a bind join.
 * @param {Step} step
 */
const underestimated = ({ actualRows = 0, estimatedRows, guessed }) => !guessed && actualRows >= 100 && actualRows > 10 * estimatedRows;

/**
 * @param {HTMLElement} button
 * @param {Step} step
 */
function drawStep(button, step) {
  const actual = step.actualRows === undefined ? '' : `${shortNumber(step.actualRows)} ${step.actualRows === 1 ? 'row' : 'rows'}`;
  button.className = `step ${step.member ? `asks ${hue(step.member)}` : ''}`;
  button.title = step.detail ?? '';
  button.replaceChildren(
    element('strong', {}, step.operator), element('span', { class: 'actual' }, actual),
    element('code', {}, step.detail ?? ''),
    element('span', { class: `estimate ${underestimated(step) ? 'off' : ''}` }, step.guessed ? 'no estimate' : `est. ${shortNumber(step.estimatedRows)}`));
}

/**
 * @param {string} text
 * @param {typeof tokenize} [lexer]
 */
function code(text, lexer = tokenize) {
  const view = element('div', { class: 'listing' });
  highlight(view, lexer(text.trimEnd()));
  return view;
}

/**
 * The first requests of a step, and before them those that are under way.
 * @param {Run} run
 * @param {number} index of the step
 */
function sentBy({ requests, report, isActive, prefixes }, index) {
  const own = requests.filter(({ step }) => step !== undefined && step === report?.steps?.[index]);
  if (own.length === 0 || !report) return [];
  const listed = own.toSorted((a, b) => Number(Boolean(a.ended)) - Number(Boolean(b.ended))).slice(0, mostRequests);
  return [
    element('h3', {}, count(own.length, 'request')),
    ...listed.map((request) => element('div', { class: 'sent' }, ...aboutRequest(request, report.elapsed, isActive, prefixes))),
    element('p', { class: 'note' }, own.length > listed.length ? 'The timeline has the others.' : ''),
  ];
}

/** @param {Step} step */
function aboutStep(step) {
  const facts = Object.entries({
    Member: step.member,
    'Estimated rows': step.guessed ? 'Unknown: no member has given a count' : number(step.estimatedRows),
    'Actual rows': step.actualRows === undefined ? undefined : number(step.actualRows),
  }).flatMap(([name, value]) => (value ? [element('dt', {}, name), element('dd', {}, value)] : []));
  const lexer = /^\S+ \(sql\)/.test(step.detail ?? '') ? tokenizeSQL : tokenize;
  return [
    element('h3', { class: 'operator' }, step.operator),
    ...(step.detail ? [element('div', { class: 'listing' }, step.detail)] : []),
    element('dl', {}, ...facts),
    ...(underestimated(step) ? [element('p', { class: 'note warning' }, 'This step gave over ten times the rows that the planner expected.')] : []),
    ...(step.request ? [element('h3', {}, 'What the member is sent'), code(step.request, lexer)] : []),
  ];
}

/** @param {Plan} plan */
function aboutPlan({ assignment, pruned = [] }) {
  return [
    element('h3', {}, 'Which member answers what'), code(assignment),
    ...pruned.map(({ pattern, members }) => element('p', { class: 'note' }, `By the summary, not asked for ${pattern}: ${members.join(', ')}`)),
  ];
}

export class PlanView {
  #panel = byId('plan', HTMLElement);
  #picture = element('div', { class: 'picture', role: 'group', 'aria-label': 'Steps of the plan' });
  #scroller = element('div', { class: 'canvas', tabindex: -1 }, this.#picture);
  #about = element('div', { class: 'about', tabindex: 0, role: 'region', 'aria-label': 'Details' });
  #toggle = element('button', { class: 'small' }, 'As SPARQL');
  #size = { width: 1, height: 1 };
  /**
   * What the details are about: the step with that index, the whole plan, or nothing.
   * @type {number | 'plan' | undefined}
   */
  #chosen;
  /** @type {Run | undefined} */
  #run;

  constructor() {
    new ResizeObserver(() => this.#fit()).observe(this.#scroller, { box: 'border-box' });
    this.#toggle.onclick = () => this.#choose(this.#chosen === 'plan' ? undefined : 'plan');
    this.#panel.onkeydown = (event) => {
      if (event.key === 'Escape') this.#choose(undefined);
    };
  }

  /** @param {Run} [run] */
  show(run) {
    if (run !== this.#run) this.#chosen = undefined;
    this.#run = run;
    const plan = run?.report?.plan;
    if (!plan) {
      const hint = !run ? 'Run or explain a query first.' : run.isActive ? 'The query is being planned.' : 'The query was not planned.';
      this.#panel.replaceChildren(placeholder('No plan', run?.requests.length ? `${hint} The timeline has its probes.` : hint));
      return;
    }
    const places = layOut(plan.root);
    const focused = [...this.#picture.children].findIndex((child) => child === document.activeElement);
    this.#size = {
      width: places.reduce((most, place) => Math.max(most, corner(place).x), 0) + card.width,
      height: places.reduce((most, place) => Math.max(most, corner(place).y), 0) + card.height,
    };
    const lines = svg('svg', { ...this.#size, 'aria-hidden': 'true' }, ...places.flatMap(edge));
    // The buttons stay while the query runs, or a report between press and release would swallow a click.
    this.#picture.querySelector('svg')?.remove();
    const old = [...this.#picture.querySelectorAll('button')];
    for (const spare of old.slice(places.length)) spare.remove();
    for (const [i, place] of places.entries()) {
      const button = old[i] ?? this.#picture.appendChild(element('button'));
      drawStep(button, place.step);
      button.style.translate = `${corner(place).x}px ${corner(place).y}px`;
      button.tabIndex = i === Math.max(focused, 0) ? 0 : -1;
      button.ariaPressed = String(i === this.#chosen);
      button.onclick = () => this.#choose(i === this.#chosen ? undefined : i);
      button.onkeydown = (event) => this.#key(event, places, place);
    }
    this.#picture.append(lines);
    const chosen = places.find((_, i) => i === this.#chosen);
    this.#about.replaceChildren(...(chosen ? [...aboutStep(chosen.step), ...sentBy(run, places.indexOf(chosen))] : this.#chosen === 'plan' ? aboutPlan(plan) : []));
    this.#about.hidden = this.#chosen === undefined;
    this.#toggle.ariaPressed = String(this.#chosen === 'plan');
    const fresh = !this.#scroller.isConnected;
    if (fresh) this.#panel.replaceChildren(element('div', { class: 'stage' }, this.#scroller, this.#toggle), this.#about);
    this.#fit();
    if (fresh) this.#step(0)?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }

  /** Shrinks the picture to the room that there is, as long as it stays readable. */
  #fit() {
    const padding = 36;
    const { offsetWidth, offsetHeight } = this.#scroller;
    const { width, height } = this.#size;
    this.#picture.style.zoom = String(clamp(Math.min((offsetWidth - padding) / width, (offsetHeight - padding) / height), 0.85, 1));
  }

  /** @param {number | 'plan' | undefined} chosen */
  #choose(chosen) {
    this.#chosen = chosen;
    if (typeof chosen === 'number') this.#step(chosen)?.focus();
    this.show(this.#run);
    if (typeof chosen === 'number') this.#step(chosen)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }

  /** @param {number} index */
  #step(index) {
    return this.#picture.querySelectorAll('button')[index];
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Place[]} places
   * @param {Place} place
   */
  #key(event, places, place) {
    const level = places.filter((other) => other.level === place.level);
    const at = level.indexOf(place);
    const next = { ArrowUp: place.parent, ArrowDown: place.inputs[0], ArrowLeft: level[at - 1], ArrowRight: level[at + 1] }[event.key];
    if (!next) return;
    event.preventDefault();
    this.#choose(places.indexOf(next));
  }
}
