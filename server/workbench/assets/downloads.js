// The menu of downloads. A download runs the query again at the SPARQL endpoint, so it has the whole answer.

import * as api from './api.js';
import { byId, element, toast } from './dom.js';

/** @import { Form } from './types.js' */
/** @typedef {[name: string, extension: string, mediaType: string]} Format */

/** @type {Format[]} */
const documents = [['JSON', 'json', 'application/sparql-results+json'], ['XML', 'xml', 'application/sparql-results+xml']];

/** @type {Record<Form, Format[]>} */
const formats = {
  rows: [['CSV', 'csv', 'text/csv'], ['TSV', 'tsv', 'text/tab-separated-values'], ...documents],
  boolean: documents,
  triples: [
    ['Turtle', 'ttl', 'text/turtle'], ['N-Triples', 'nt', 'application/n-triples'],
    ['JSON-LD', 'jsonld', 'application/ld+json'], ['RDF/XML', 'rdf', 'application/rdf+xml'],
  ],
};

export class Downloads {
  #button = byId('download', HTMLButtonElement);
  #menu = byId('formats', HTMLElement);
  #onFailure;
  /** @type {AbortController | undefined} */
  #underWay;

  /** @param {(cause: string) => void} onFailure */
  constructor(onFailure) {
    this.#onFailure = onFailure;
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
   * @param {string} query
   * @param {Form} [form] is absent if the query has no answer to offer
   */
  offer(query, form) {
    this.#menu.replaceChildren(...(form ? formats[form] : []).map(([name, extension, mediaType]) => {
      const item = element('button', { role: 'menuitem', tabindex: -1 }, name, element('span', {}, `.${extension}`));
      item.onclick = () => this.#save(query, mediaType, `results.${extension}`);
      return item;
    }));
    this.#showButton();
  }

  #showButton() {
    this.#button.textContent = this.#underWay ? 'Cancel download' : 'Download';
    this.#button.disabled = !this.#underWay && !this.#menu.hasChildNodes();
  }

  #hide() {
    this.#menu.hidden = true;
    this.#button.ariaExpanded = 'false';
  }

  /** @param {boolean} open */
  #setOpen(open) {
    this.#menu.hidden = !open;
    this.#button.ariaExpanded = String(open);
    (open ? this.#menu.querySelector('button') : this.#button)?.focus();
  }

  /**
   * @param {string} query
   * @param {string} mediaType
   * @param {string} file
   */
  async #save(query, mediaType, file) {
    this.#setOpen(false);
    const { signal } = (this.#underWay = new AbortController());
    this.#showButton();
    try {
      const href = URL.createObjectURL(await api.download(query, mediaType, signal));
      element('a', { href, download: file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      toast(`Downloaded ${file}`);
    } catch (error) {
      if (!signal.aborted) this.#onFailure(error instanceof api.Refusal ? error.message : 'The answer broke off, so nothing was saved.');
    }
    this.#underWay = undefined;
    this.#showButton();
  }
}
