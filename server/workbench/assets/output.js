// The lower pane: its views, the state of the query, and notices.

import { byId, element, placeholder } from './dom.js';
import { Downloads } from './downloads.js';
import { duration } from './format.js';
import { memberName } from './names.js';
import { answerOf, figuresOf, noticesOf } from './outcome.js';
import { PlanView } from './plan.js';
import { cargoOf, slowest } from './requests.js';
import { stateNames } from './run.js';
import { TimelineView } from './timeline.js';

/** @import { Run } from './run.js' */
/** @import { Tab } from './tabs.js' */
/** @import { Notice } from './types.js' */
/** @typedef {'results' | 'chart' | 'plan' | 'timeline'} View */

/** @type {View[]} */
const views = ['results', 'chart', 'plan', 'timeline'];

/** @param {Notice} notice */
function drawNotice({ level, title, text }) {
  return element('div', { class: `notice ${level}` }, element('strong', {}, title), element('span', {}, text));
}

/**
 * Leaves content that is the same in place, since screen readers announce every change, and the focus would be lost.
 * @param {string} id
 * @param {Node[]} content
 */
function fill(id, ...content) {
  const box = byId(id, HTMLElement);
  const old = [...box.childNodes];
  /** @type {(node: Node, i: number) => boolean} */
  const isSame = (node, i) => node === old[i] || (!node.isConnected && !(node instanceof HTMLElement && node.matches('.table, .chart')) && node.isEqualNode(old[i] ?? null));
  if (old.length !== content.length || !content.every(isSame)) box.replaceChildren(...content);
}

export class Output {
  #tab;
  #plan = new PlanView();
  #timeline = new TimelineView();
  #downloads = new Downloads();
  /** @type {View} */
  #view = 'results';
  /** What the plan or the timeline has drawn, and until when that may stay. */
  #drawn = { of: /** @type {unknown[]} */ ([]), until: 0 };

  /** @param {() => Tab} tab gives the one whose runs are shown */
  constructor(tab) {
    this.#tab = tab;
    for (const [i, view] of views.entries()) {
      const button = byId(`${view}-tab`, HTMLElement);
      button.onclick = () => this.open(view);
      button.onkeydown = (event) => {
        const next = { ArrowLeft: views.at(i - 1), ArrowRight: views[(i + 1) % views.length] }[event.key];
        if (!next) return;
        this.open(next);
        byId(`${next}-tab`, HTMLElement).focus();
      };
    }
    byId('show-slow', HTMLElement).onclick = () => {
      this.open('timeline');
      document.querySelector('.band.slow')?.scrollIntoView({ block: 'nearest' });
    };
    this.draw();
  }

  /** @param {View} chosen */
  open(chosen) {
    this.#view = chosen;
    for (const view of views) {
      const button = byId(`${view}-tab`, HTMLElement);
      button.ariaSelected = String(view === chosen);
      button.tabIndex = view === chosen ? 0 : -1;
      byId(view, HTMLElement).hidden = view !== chosen;
    }
    this.draw();
  }

  draw() {
    const { answer, latest } = this.#tab();
    // The rows of the last run outlast an explanation, and so does their state.
    const run = this.#view === 'results' || this.#view === 'chart' ? answer : latest;
    fill('outcome', new Text(run ? stateNames[run.state] : ''));
    byId('outcome', HTMLElement).className = run ? `state ${run.state}` : '';
    fill('figures', new Text(run ? figuresOf(run).join(' · ') : ''));
    fill('notices', ...(run ? noticesOf(run).map(drawNotice) : []));
    fill('results', answerOf(answer));
    fill('chart-tab', new Text(answer?.head?.form === 'triples' ? 'Graph' : 'Chart'));
    fill('chart', answer?.chart?.view ?? placeholder('Nothing to draw', 'Run a SELECT or CONSTRUCT query first.'));
    this.#nameSlowMember(run);
    this.#downloads.offer(answer, this.#view === 'chart');
    if (this.#view === 'chart') answer?.chart?.draw();
    this.#drawProgress(latest);
  }

  /** @param {Run} [run] */
  #nameSlowMember(run) {
    const slow = run?.report && slowest(run.requests, run.report.elapsed, run.isActive);
    byId('slow', HTMLElement).hidden = !slow;
    if (!slow) return;
    const { member, time, open } = slow;
    const cargo = open && !open.started ? 'its limit is taken up' : open && !open.step ? 'a probe' : open && cargoOf(open, run.prefixes);
    fill('slow-title', new Text(`${open ? 'Waiting for' : 'The slowest member is'} ${memberName(member, run.prefixes)}`));
    fill('slow-facts', new Text(open ? [duration(time), cargo].filter(Boolean).join(' · ') : `${duration(time)} of ${duration(run.elapsed)}`));
  }

  /** @param {Run} [run] */
  #drawProgress(run) {
    const of = [this.#view, run, run?.end, run?.report];
    const changed = of.findIndex((part, i) => part !== this.#drawn.of[i]);
    // Thousands of bars take a while, so a mere report waits the longer the more there are.
    if (changed < 0 || (changed === of.length - 1 && performance.now() < this.#drawn.until)) return;
    if (this.#view === 'plan') this.#plan.show(run);
    if (this.#view === 'timeline') this.#timeline.show(run);
    this.#drawn = { of, until: performance.now() + (run?.requests.length ?? 0) / 2 };
  }
}
