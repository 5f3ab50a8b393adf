// The menu of downloads. A download has what the page shows, in its order.

import * as api from './api.js';
import { byId, element, toast } from './dom.js';
import { savePicture, saveRows } from './saving.js';

/** @import { Run } from './run.js' */
/** @import { Form } from './types.js' */
/** @typedef {[name: string, extension: string, isGraph?: boolean]} Format */

/** @type {Record<Form, Format[]>} */
const formats = {
  rows: [['Excel', 'xlsx'], ['CSV', 'csv'], ['TSV', 'tsv'], ['JSON', 'json'], ['XML', 'xml'], ['Parquet', 'parquet']],
  boolean: [['JSON', 'json'], ['XML', 'xml']],
  triples: [
    ['Turtle', 'ttl', true], ['N-Triples', 'nt', true], ['JSON-LD', 'jsonld', true], ['RDF/XML', 'rdf', true],
    ['Excel', 'xlsx'], ['CSV', 'csv'],
  ],
};

export class Downloads {
  #button = byId('download', HTMLButtonElement);
  #menu = byId('formats', HTMLElement);
  /** @type {Run | undefined} */
  #run;
  #withPicture = false;
  /** @type {AbortController | undefined} */
  #underWay;

  constructor() {
    this.#button.onclick = () => (this.#underWay ? this.#underWay.abort() : this.#setOpen(this.#menu.hidden));
    // Safari gives a clicked button no focus, which would close the menu before the click.
    for (const part of [this.#button, this.#menu]) part.onmousedown = (event) => event.preventDefault();
    this.#menu.addEventListener('focusout', ({ relatedTarget }) => {
      if (!(relatedTarget instanceof Node && this.#menu.contains(relatedTarget))) this.#hide();
    });
    this.#menu.onkeydown = (event) => {
      const items = [...this.#menu.querySelectorAll('button')];
      const at = items.findIndex((item) => item === document.activeElement);
      if (event.key === 'Escape') this.#setOpen(false);
      else if (event.key === 'ArrowDown' || event.key === 'ArrowUp') items.at((at + (event.key === 'ArrowDown' ? 1 : -1)) % items.length)?.focus();
      else return;
      event.preventDefault();
    };
  }

  /**
   * @param {Run | undefined} run
   * @param {boolean} withPicture whether its picture is in sight
   */
  offer(run, withPicture) {
    const hasAnswer = run?.end?.boolean !== undefined || (run?.table && (run.table.rows.length > 0 || run.end?.outcome === 'complete'));
    this.#run = hasAnswer && !run.isActive ? run : undefined;
    this.#withPicture = withPicture;
    if (!this.#run) this.#hide();
    this.#showButton();
  }

  #fill() {
    const run = this.#run;
    if (!run?.head) return;
    /** @type {(again: boolean) => (format: Format) => HTMLElement} */
    const item = (again) => ([name, extension, isGraph = false]) => {
      const button = element('button', { role: 'menuitem', tabindex: -1 }, again ? `${name}, all rows` : name, element('span', {}, `.${extension}`));
      button.onclick = () => this.#save(run, { extension, isGraph, again });
      return button;
    };
    const offered = formats[run.head.form];
    this.#menu.replaceChildren(...offered.map(item(false)));
    if (this.#withPicture && run.chart?.view.querySelector('svg')) this.#menu.append(item(false)(['Picture', 'svg']));
    if (run.state === 'stopped') this.#menu.append(element('p', { class: 'note' }, 'Run the query again:'), ...offered.map(item(true)));
  }

  #showButton() {
    const text = this.#underWay ? 'Cancel download' : 'Download';
    if (this.#button.textContent !== text) this.#button.textContent = text;
    this.#button.disabled = !this.#underWay && !this.#run;
  }

  #hide() {
    this.#menu.hidden = true;
    this.#button.ariaExpanded = 'false';
  }

  /** @param {boolean} open */
  #setOpen(open) {
    if (open) this.#fill();
    this.#menu.hidden = !open;
    this.#button.ariaExpanded = String(open);
    (open ? this.#menu.querySelector('button') : this.#button)?.focus();
  }

  /**
   * @param {Run} run
   * @param {Parameters<typeof saveRows>[1]} choice
   */
  async #save(run, choice) {
    this.#setOpen(false);
    const { signal } = (this.#underWay = new AbortController());
    run.downloadNotice = undefined;
    run.changed();
    try {
      const { file, isWhole, notes } = choice.extension === 'svg' ? savePicture(run) : await saveRows(run, choice, signal);
      const [href, name] = [URL.createObjectURL(file), `results.${isWhole ? '' : 'partial.'}${choice.extension}`];
      element('a', { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      toast(`Downloaded ${name}`);
      if (!isWhole) notes.unshift('It is not the whole answer.');
      if (notes.length > 0) run.downloadNotice = { level: 'warning', title: name, text: notes.join('\n') };
    } catch (error) {
      if (!signal.aborted) run.downloadNotice = { level: 'error', title: 'The download failed', text: `${api.causeOf(error)}\nNothing was saved.` };
    }
    this.#underWay = undefined;
    this.#showButton();
    run.changed();
  }
}
