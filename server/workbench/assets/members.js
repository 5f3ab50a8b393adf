// The panel of members.

import * as api from './api.js';
import { byId, element, toast } from './dom.js';
import { duration } from './format.js';
import { is, significant } from './lexer.js';
import { hue, kindName, memberName, serviceHead } from './names.js';

/** @import { Editor } from './editor.js' */
/** @import { Info, Member, Prefixes } from './types.js' */

const filterFrom = 9;

export class MemberPanel {
  #editor;
  #prefixes;
  #list = byId('members', HTMLElement);
  #filter = byId('member-filter', HTMLInputElement);
  #recheck = byId('recheck', HTMLButtonElement);
  /** @type {Map<string, {item: HTMLElement, health: HTMLElement, cause: HTMLElement}>} */
  #cards = new Map();

  /**
   * @param {Editor} editor
   * @param {() => Prefixes} prefixes
   */
  constructor(editor, prefixes) {
    this.#editor = editor;
    this.#prefixes = prefixes;
    this.#filter.oninput = () => {
      const wanted = this.#filter.value.trim().toLowerCase();
      for (const [iri, { item }] of this.#cards) item.hidden = !`${iri} ${item.textContent}`.toLowerCase().includes(wanted);
    };
  }

  /** @param {Info} info */
  show({ members, prefixes, warnings }) {
    this.#cards.clear();
    this.#list.replaceChildren(...members.map((member) => this.#card(member, prefixes)));
    this.#filter.hidden = members.length < filterFrom;
    this.#filter.value = '';
    byId('member-notes', HTMLElement).replaceChildren(
      element('p', { class: 'note' }, members.length > 0 ? 'Choose a member to insert its SERVICE clause.' : 'This federation has no members.'),
      ...warnings.map((warning) => element('p', { class: 'note warning' }, warning)));
  }

  /** @param {string} cause why the members are unknown */
  showFailure(cause) {
    byId('member-notes', HTMLElement).replaceChildren(element('p', { class: 'note error' }, cause));
  }

  async checkHealth() {
    this.#recheck.ariaDisabled = 'true';
    try {
      for await (const [{ member, state, took, cause }] of await api.health()) {
        const card = this.#cards.get(member);
        if (!card) continue;
        card.health.className = `health ${state}`;
        card.health.textContent = { up: duration(took), down: 'down', unasked: 'not checked' }[state];
        card.health.title = { up: 'It answered a small request', down: '', unasked: 'It cannot be asked without parameters' }[state];
        card.cause.textContent = cause ?? '';
      }
    } catch (error) {
      toast(api.causeOf(error));
    }
    this.#recheck.ariaDisabled = 'false';
    for (const health of this.#list.querySelectorAll('.health.checking')) {
      health.className = 'health unasked';
      health.textContent = 'not checked';
    }
  }

  /**
   * @param {Member} member
   * @param {Prefixes} prefixes
   */
  #card(member, prefixes) {
    const [iri] = member.iris;
    const health = element('span', { class: 'health checking' }, 'checking');
    const cause = element('p', { class: 'note error' });
    const button = element('button', { class: `member ${hue(iri)}`, title: member.iris.join('\n') },
      element('strong', {}, memberName(iri, prefixes)), health,
      element('span', { class: 'facts' }, element('span', { class: 'kind' }, kindName(member)), `${member.limit} at a time`));
    if (member.parameters.length > 0) {
      button.append(element('span', { class: 'parameters' }, 'PARAMS', ...member.parameters.map(({ name, required, datatype }) =>
        element('code', { class: required ? 'required' : '', title: `${required ? 'Required' : 'Optional'} ${datatype}` }, required ? name : `[${name}]`))));
    }
    button.onclick = () => this.#insert(member);
    const item = element('li', {}, button, cause);
    this.#cards.set(iri, { item, health, cause });
    return item;
  }

  /**
   * Adds a SERVICE clause on a line of its own, and selects its pattern. Outside the query's braces, it goes before
   * the last one; where there are none, it brings a query with it.
   * @param {Member} member
   */
  #insert(member) {
    const editor = this.#editor;
    const pattern = '?s ?p ?o';
    const clause = `SERVICE ${serviceHead(member, member.iris[0], this.#prefixes())} { ${pattern} }`;
    const braces = significant(editor.tokens).filter((token) => is(token, '{', '}'));
    const lineEnd = `${editor.text}\n`.indexOf('\n', editor.field.selectionEnd);
    const depth = braces.filter((brace) => brace.end <= lineEnd).reduce((sum, brace) => sum + (is(brace, '{') ? 1 : -1), 0);
    const closing = braces.findLast((brace) => is(brace, '}'));
    let [at, text] = [editor.text.length, `${/[^\n]$/.test(editor.text) ? '\n' : ''}SELECT * WHERE {\n  ${clause}\n}\nLIMIT 100\n`];
    if (depth > 0) {
      const { before, indentation } = editor.lineAt(lineEnd);
      [at, text] = [lineEnd, before === indentation ? clause : `\n${'  '.repeat(depth)}${clause}`];
    } else if (closing) {
      const { before, start } = editor.lineAt(closing.start);
      [at, text] = before.trim() ? [closing.start, `\n  ${clause}\n`] : [start, `  ${clause}\n`];
    }
    editor.replace(at, at, text);
    const start = at + text.lastIndexOf(pattern);
    editor.select(start, start + pattern.length);
  }
}
