// The lower pane: its tabs, the state of the query, and notices.

import { byId, element, placeholder } from './dom.js';
import { PlanView } from './plan.js';
import { TimelineView } from './timeline.js';

/** @import { Prefixes, Report } from './types.js' */
/** @typedef {'results' | 'plan' | 'timeline'} View */
/** @typedef {{level: 'error' | 'warning', title: string, text: string}} Notice */

/** @type {View[]} */
const views = ['results', 'plan', 'timeline'];

const states = {
  running: 'Running', planning: 'Planning', planned: 'Planned', complete: 'Complete', partial: 'Partial', cancelled: 'Cancelled',
  stopped: 'Stopped', failed: 'Failed',
};

/** @typedef {keyof typeof states} State */

/** @param {Notice} notice */
function drawNotice({ level, title, text }) {
  return element('div', { class: `notice ${level}` }, element('strong', {}, title), element('span', {}, text));
}

export class Output {
  #notices = byId('notices', HTMLElement);
  #plan = new PlanView();
  #timeline = new TimelineView();
  /** @type {View} */
  #view = 'results';
  /**
   * What the views that are out of sight have yet to draw.
   * @type {{plan?: () => void, timeline?: () => void, results?: undefined}}
   */
  #pending = {};

  constructor() {
    for (const [i, view] of views.entries()) {
      const tab = byId(`${view}-tab`, HTMLElement);
      tab.onclick = () => this.open(view);
      tab.onkeydown = (event) => {
        const next = { ArrowLeft: views.at(i - 1), ArrowRight: views[(i + 1) % views.length] }[event.key];
        if (!next) return;
        this.open(next);
        byId(`${next}-tab`, HTMLElement).focus();
      };
    }
    this.showAnswer(placeholder('No results yet', 'Run a query, and its rows appear here as they arrive.'));
    this.clear('Run or explain a query first.');
  }

  /** @param {View} chosen */
  open(chosen) {
    this.#view = chosen;
    for (const view of views) {
      const tab = byId(`${view}-tab`, HTMLElement);
      tab.ariaSelected = String(view === chosen);
      tab.tabIndex = view === chosen ? 0 : -1;
      byId(view, HTMLElement).hidden = view !== chosen;
    }
    this.#pending[chosen]?.();
    delete this.#pending[chosen];
  }

  /** @param {string} hint why there is neither plan nor timeline */
  clear(hint) {
    this.#pending = {};
    this.#plan.clear(hint);
    this.#timeline.clear(hint);
  }

  /** @param {HTMLElement} answer */
  showAnswer(answer) {
    byId('results', HTMLElement).replaceChildren(answer);
  }

  /**
   * @param {Report} report
   * @param {Prefixes} prefixes
   */
  showReport({ plan, stats }, prefixes) {
    this.#pending = { plan: () => this.#plan.show(plan), timeline: () => this.#timeline.show(stats, prefixes) };
    this.open(this.#view);
  }

  /**
   * @param {State} state
   * @param {string[]} figures
   */
  showState(state, figures) {
    const outcome = byId('outcome', HTMLElement);
    // Screen readers announce every change of this text.
    if (outcome.textContent !== states[state]) outcome.textContent = states[state];
    outcome.className = state;
    byId('figures', HTMLElement).textContent = figures.join(' · ');
  }

  /** @param {Notice[]} notices */
  showNotices(notices) {
    const drawn = notices.map(drawNotice);
    if (this.#notices.textContent !== drawn.map((notice) => notice.textContent).join('')) this.#notices.replaceChildren(...drawn);
  }

  /** @param {Notice} notice */
  addNotice(notice) {
    const drawn = drawNotice(notice);
    this.#notices.replaceChildren(drawn, ...[...this.#notices.children].filter((other) => !other.isEqualNode(drawn)));
  }
}
