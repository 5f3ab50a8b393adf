// A member's classes and predicates, in the sidebar.

import { element } from './dom.js';
import { count, shortNumber } from './format.js';
import { localName, memberName } from './names.js';

/** @import { Holdings, Prefixes } from './types.js' */

const mostListed = 200;

export class HoldingsView {
  #prefixes;
  #choose;
  #summary = element('summary', {}, 'Reading its terms…');
  #body = element('div');
  view = element('details', { class: 'holdings' }, this.#summary, this.#body);
  /** @type {Holdings | undefined} */
  #holdings;
  #wanted = '';

  /**
   * @param {() => Prefixes} prefixes
   * @param {(kind: 'class' | 'predicate', iri: string) => void} choose
   */
  constructor(prefixes, choose) {
    this.#prefixes = prefixes;
    this.#choose = choose;
    this.view.ontoggle = () => this.#draw();
  }

  /** @param {Holdings | string} holdings or why they are unknown */
  show(holdings) {
    if (typeof holdings === 'string' || (holdings.problem && holdings.predicates.length === 0)) {
      this.#holdings = undefined;
      this.#summary.textContent = 'Its terms are unknown';
      this.#body.replaceChildren(element('p', { class: 'note' }, typeof holdings === 'string' ? holdings : (holdings.problem ?? '')));
      return;
    }
    const { classes, predicates, complete } = (this.#holdings = holdings);
    this.#summary.textContent = [
      classes.length > 0 && count(classes.length, 'class', 'classes'), count(predicates.length, 'predicate'), !complete && 'a sample',
    ].filter(Boolean).join(' · ');
    this.#draw();
  }

  /**
   * @param {string} wanted
   * @returns {boolean} whether any term matches
   */
  narrow(wanted) {
    if (wanted !== this.#wanted) {
      this.#wanted = wanted;
      this.view.open = wanted !== '';
      this.#draw();
    }
    return [...(this.#holdings?.classes ?? []), ...(this.#holdings?.predicates ?? [])].some((term) => this.#matches(term));
  }

  /** @param {{iri: string}} term */
  #matches({ iri }) {
    return !this.#wanted || memberName(iri, this.#prefixes()).toLowerCase().includes(this.#wanted);
  }

  #draw() {
    if (!this.#holdings || !this.view.open) return;
    const { classes, predicates, complete, problem = '' } = this.#holdings;
    this.#body.replaceChildren(
      ...this.#list('class', 'Classes', classes.map(({ iri, instances, predicates }) =>
        ({ iri, size: instances, type: '', more: predicates.map(localName) }))),
      ...this.#list('predicate', 'Predicates', predicates.map(({ iri, triples, datatypes, targets, samples }) =>
        ({ iri, size: triples, type: localName([...datatypes, ...targets][0] ?? ''), more: samples }))),
      element('p', { class: 'note' }, complete ? '' : 'These come from a sample. The member may have more.'),
      element('p', { class: 'note warning' }, problem));
  }

  /**
   * @param {'class' | 'predicate'} kind
   * @param {string} title
   * @param {{iri: string, size?: number, type: string, more: string[]}[]} terms
   */
  #list(kind, title, terms) {
    const found = terms.filter((term) => this.#matches(term));
    if (found.length === 0) return [];
    const prefixes = this.#prefixes();
    const items = found.slice(0, mostListed).map(({ iri, size, type, more }) => {
      const button = element('button', { class: 'term', title: [iri, ...more.slice(0, 20)].join('\n') },
        element('code', { class: 'syntax-name' }, memberName(iri, prefixes)),
        element('span', {}, [type, size !== undefined && shortNumber(size)].filter(Boolean).join(' · ')));
      button.onclick = () => this.#choose(kind, iri);
      return element('li', {}, button);
    });
    const rest = found.length - items.length;
    return [element('h3', {}, title), element('ul', {}, ...items),
      element('p', { class: 'note' }, rest > 0 ? `The filter finds the other ${shortNumber(rest)}.` : '')];
  }
}
