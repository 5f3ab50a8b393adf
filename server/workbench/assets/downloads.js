// The menu of downloads. A download runs the query again at the SPARQL endpoint, so it has the whole answer.

import * as api from './api.js';
import { byId, element, toast } from './dom.js';

/** @import { Notice } from './output.js' */
/** @import { Form } from './types.js' */
/** @typedef {[name: string, extension: string, mediaType: string]} Format */

/** @type {Format[]} */
const documents = [['JSON', 'json', 'application/sparql-results+json'], ['XML', 'xml', 'application/sparql-results+xml']];

/** @type {Record<Form, Format[]>} */
const formats = {
  rows: [
    ['CSV', 'csv', 'text/csv'], ['TSV', 'tsv', 'text/tab-separated-values'], ...documents,
    ['Excel', 'xlsx', 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet'],
    ['Parquet', 'parquet', 'application/vnd.apache.parquet'],
  ],
  boolean: documents,
  triples: [
    ['Turtle', 'ttl', 'text/turtle'], ['N-Triples', 'nt', 'application/n-triples'],
    ['JSON-LD', 'jsonld', 'application/ld+json'], ['RDF/XML', 'rdf', 'application/rdf+xml'],
  ],
};

/**
 * A server that allows partial answers marks one in a header or, once it streams, in a trailer, which browsers hide.
 * @param {Response} response
 * @returns {Notice | undefined}
 */
function doubtAbout({ headers }) {
  if (headers.has('Fedquery-Partial')) return { level: 'warning', title: 'The download is partial', text: headers.get('Fedquery-Warning') ?? '' };
  if (!headers.has('Trailer')) return undefined;
  return { level: 'warning', title: 'The download may be partial', text: 'This server allows partial answers, and a browser cannot see whether this is one.' };
}

export class Downloads {
  #button = byId('download', HTMLButtonElement);
  #menu = byId('formats', HTMLElement);
  #notify;
  /** @type {AbortController | undefined} */
  #underWay;

  /** @param {(notice: Notice) => void} notify */
  constructor(notify) {
    this.#notify = notify;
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
      item.onclick = () => this.#save(query, mediaType, extension);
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
   * @param {string} extension
   */
  async #save(query, mediaType, extension) {
    this.#setOpen(false);
    const { signal } = (this.#underWay = new AbortController());
    this.#showButton();
    try {
      const response = await api.download(query, mediaType, signal);
      const href = URL.createObjectURL(await response.blob());
      const doubt = doubtAbout(response);
      const file = `results.${response.headers.has('Fedquery-Partial') ? 'partial.' : ''}${extension}`;
      element('a', { href, download: file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      toast(`Downloaded ${file}`);
      if (doubt) this.#notify(doubt);
    } catch (error) {
      const text = error instanceof api.Refusal ? error.message : 'The answer broke off, so nothing was saved.';
      if (!signal.aborted) this.#notify({ level: 'error', title: 'The download failed', text });
    }
    this.#underWay = undefined;
    this.#showButton();
  }
}
