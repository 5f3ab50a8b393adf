// The triples of a CONSTRUCT or DESCRIBE answer as a graph.

import { isNode, label, valueOf } from './cells.js';
import { clamp, element } from './dom.js';
import { count, number } from './format.js';
import { drawNetwork, mostNodes } from './network.js';

/** @import { Edge, Vertex } from './network.js' */
/** @import { Cell, Prefixes } from './types.js' */

const mostEdges = 300;

/**
 * @param {HTMLElement} view
 * @param {Cell[][]} triples
 * @param {Prefixes} prefixes
 */
export function drawGraph(view, triples, prefixes) {
  /** @type {Vertex[]} */
  const nodes = [];
  /** @type {Edge[]} */
  const edges = [];
  /** @type {Map<string, number>} */
  const indexes = new Map();
  /** @param {Cell} cell A literal gets a node each time, since equal values are no link. */
  const nodeOf = (cell) => {
    const title = valueOf(cell).slice(0, 500);
    const known = isNode(cell) ? indexes.get(valueOf(cell)) : undefined;
    if (known !== undefined) return known;
    if (isNode(cell)) indexes.set(valueOf(cell), nodes.length);
    const text = label(cell, prefixes)[0];
    const short = isNode(cell) && text === title ? text.replace(/^.{12,}([/#].+)$/, '…$1') : text;
    return nodes.push({ label: short, title, kind: isNode(cell) ? 'hue-0' : 'literal' }) - 1;
  };
  for (const [subject = null, predicate = null, object = null] of triples) {
    if (nodes.length + 2 > mostNodes || edges.length === mostEdges) break;
    edges.push({ from: nodeOf(subject), to: nodeOf(object), label: label(predicate, prefixes)[0].replace(/^.*\/\/.*[/#]/, '…') });
  }
  const note = edges.length < triples.length
    ? `The graph has the first ${number(edges.length)} of ${count(triples.length, 'triple')}. Filter the table to see others.` : '';
  const picture = drawNetwork(nodes, edges, `A graph of ${count(edges.length, 'triple')}`);
  const canvas = element('div', { class: 'canvas', tabindex: 0 }, picture);
  view.replaceChildren(element('p', { class: 'note warning' }, note), canvas);
  // It shrinks to the room that there is, as long as it stays readable.
  const [{ width, height }, padding] = [picture.getBoundingClientRect(), 34];
  const zoom = clamp(Math.min((canvas.clientWidth - padding) / width, (canvas.clientHeight - padding) / height), 0.75, 1);
  picture.setAttribute('width', String(width * zoom));
  picture.setAttribute('height', String(height * zoom));
  canvas.scrollTo((canvas.scrollWidth - canvas.clientWidth) / 2, (canvas.scrollHeight - canvas.clientHeight) / 2);
}
