// The panel of members.

import * as api from './api.js';
import { insertClause, insertTerm } from './clauses.js';
import { byId, element } from './dom.js';
import { duration } from './format.js';
import { HoldingsView } from './holdings.js';
import { hue, kindName, memberName } from './names.js';

/** @import { Editor } from './editor.js' */
/** @import { Catalog, Health, Info, Member, Prefixes } from './types.js' */
/** @typedef {{item: HTMLElement, name: string, health: HTMLElement, cause: HTMLElement, holdings: HoldingsView}} Card */

const healthNotes = {
  checking: ['checking', ''],
  up: ['up', 'It answered a small request'],
  down: ['down', ''],
  busy: ['busy', 'Other requests take up its limit'],
  unasked: ['not checked', 'It cannot be asked without parameters'],
  unknown: ['unknown', 'The server did not say'],
};

/**
 * @param {Card} card
 * @param {Partial<Omit<Health, 'state'>> & {state: keyof typeof healthNotes}} health
 */
function showHealth(card, { state, took = 0, cause = '' }) {
  const [text = '', title = ''] = healthNotes[state];
  Object.assign(card.health, { className: `health ${state}`, textContent: state === 'up' ? duration(took) : text, title });
  card.cause.textContent = cause;
}

export class MemberPanel {
  #editor;
  #prefixes;
  #filter = byId('member-filter', HTMLInputElement);
  #notes = byId('member-notes', HTMLElement);
  #check = new AbortController();
  /** @type {Map<string, Card>} */
  #cards = new Map();
  #described = '';

  /**
   * @param {Editor} editor
   * @param {() => Prefixes} prefixes
   */
  constructor(editor, prefixes) {
    this.#editor = editor;
    this.#prefixes = prefixes;
    this.#filter.oninput = () => this.#narrow();
  }

  /** @param {Info} info */
  show({ members, prefixes, warnings }) {
    const described = JSON.stringify([members, prefixes]);
    if (described !== this.#described) {
      this.#described = described;
      this.#cards = new Map(members.map((member) => [member.iris[0], this.#card(member, prefixes)]));
      byId('members', HTMLElement).replaceChildren(...[...this.#cards.values()].map(({ item }) => item));
    }
    this.#filter.hidden = members.length === 0;
    this.#notes.replaceChildren(
      element('p', { class: 'note' }, members.length > 0 ? 'Choose a member or a term to insert it.' : 'This federation has no members.'),
      ...warnings.map((warning) => element('p', { class: 'note warning' }, warning)));
    this.#narrow();
  }

  /** @param {Catalog | string} catalog or why there is none */
  showCatalog(catalog) {
    for (const [iri, { holdings }] of this.#cards) {
      holdings.show(typeof catalog === 'string' ? catalog : (catalog.members.find((member) => member.iri === iri) ?? ''));
    }
    this.#narrow();
  }

  /** @param {unknown} error why the server said nothing of the members */
  showFailure(error) {
    this.#notes.replaceChildren(element('p', { class: 'note error' }, api.causeOf(error)));
    for (const card of this.#cards.values()) showHealth(card, { state: 'unknown' });
  }

  async checkHealth() {
    this.#check.abort();
    const { signal } = (this.#check = new AbortController());
    const unanswered = new Set(this.#cards.values());
    for (const card of unanswered) showHealth(card, { state: 'checking' });
    try {
      for await (const [health] of await api.health(signal)) {
        const card = this.#cards.get(health.member);
        if (!card) continue;
        showHealth(card, health);
        unanswered.delete(card);
      }
    } catch (error) {
      if (signal.aborted) return;
      this.showFailure(error);
    }
    for (const card of unanswered) showHealth(card, { state: 'unknown' });
  }

  #narrow() {
    const wanted = this.#filter.value.trim().toLowerCase();
    const cards = [...this.#cards.values()];
    for (const { item, name, holdings } of cards) {
      const named = name.includes(wanted);
      item.hidden = !holdings.narrow(named ? '' : wanted) && !named;
    }
    byId('no-member', HTMLElement).hidden = !wanted || cards.some(({ item }) => !item.hidden);
  }

  /**
   * @param {Member} member
   * @param {Prefixes} prefixes
   * @returns {Card}
   */
  #card(member, prefixes) {
    const [iri] = member.iris;
    const health = element('span', { class: 'health checking' }, 'checking');
    const cause = element('p', { class: 'note error' });
    const button = element('button', { class: 'member', title: member.iris.join('\n') },
      element('strong', {}, memberName(iri, prefixes)), health,
      element('span', { class: 'facts' }, element('span', { class: 'kind' }, kindName(member)), `${member.limit} at a time`));
    if (member.parameters.length > 0) {
      button.append(element('span', { class: 'parameters' }, 'PARAMS', ...member.parameters.map(({ name, required, datatype }) =>
        element('code', { class: required ? 'required' : '', title: `${required ? 'Required' : 'Optional'} ${datatype}` }, required ? name : `[${name}]`))));
    }
    button.onclick = () => insertClause(this.#editor, member, this.#prefixes());
    const holdings = new HoldingsView(this.#prefixes, (kind, term) => insertTerm(this.#editor, member, this.#prefixes(), kind, term));
    const name = [...member.iris, memberName(iri, prefixes), kindName(member)].join(' ').toLowerCase();
    return { item: element('li', { class: hue(iri) }, button, cause, holdings.view), name, health, cause, holdings };
  }
}
