// Which members link to which, as a picture and a list. Choosing a link opens the query that follows it.

import { byId, element } from './dom.js';
import { hue, memberName } from './names.js';
import { drawNetwork, mostNodes } from './network.js';

/** @import { Catalog, Link, Prefixes } from './types.js' */

/**
 * @param {Catalog} catalog
 * @param {Prefixes} prefixes
 * @param {(query: string) => void} open
 */
export function showLinks({ members, links }, prefixes, open) {
  const dialog = byId('links-dialog', HTMLDialogElement);
  /** @type {(iri: string) => string} */
  const name = (iri) => memberName(iri, prefixes);
  /** @type {(link: Link) => () => void} */
  const follow = ({ query }) => () => {
    dialog.close();
    open(query);
  };
  const drawn = [...new Set(links.flatMap(({ from, to }) => [from, to]))].slice(0, mostNodes);
  const edges = links.filter(({ from, to }) => drawn.includes(from) && drawn.includes(to)).map((link) =>
    ({ from: drawn.indexOf(link.from), to: drawn.indexOf(link.to), label: name(link.predicate), dashed: !link.seen, choose: follow(link) }));
  const nodes = drawn.map((iri) => ({ label: name(iri), title: iri, kind: hue(iri) }));
  const apart = members.filter(({ iri }) => !links.some(({ from, to }) => iri === from || iri === to)).map(({ iri }) => name(iri));

  const picture = byId('link-picture', HTMLElement);
  picture.hidden = links.length === 0;
  picture.replaceChildren(drawNetwork(nodes, edges, 'Links between members'));
  byId('links', HTMLElement).replaceChildren(...links.map((link) => {
    const button = element('button', { type: 'button' }, `${name(link.from)} → ${name(link.to)} `,
      element('span', { class: 'note' }, `by ${name(link.predicate)}${link.seen ? '' : ', going by the look of its IRIs'}`));
    button.onclick = follow(link);
    return element('li', {}, button);
  }));
  byId('unlinked', HTMLElement).textContent = apart.length > 0 ? `No link is known for ${apart.join(', ')}.` : '';
  dialog.showModal();
}
