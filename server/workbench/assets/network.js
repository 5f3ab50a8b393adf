// Draws nodes and the arrows between them.

import { svg } from './dom.js';
import { shortened } from './format.js';

/** @typedef {{label: string, title: string, kind: string}} Vertex The kind is a class for its look. */
/** @typedef {{from: number, to: number, label: string, dashed?: boolean, choose?: () => void}} Edge */
/** @typedef {{x: number, y: number}} Point */

/** Laying out takes time by the square of the nodes, and more could not be read. */
export const mostNodes = 150;
/** The pixels of one edge. Labels are wide, so the picture is too. */
const unit = { x: 200, y: 85 };
const [nodeHeight, characterWidth, longestLabel] = [26, 7.3, 24];

/**
 * @param {number} size
 * @param {Edge[]} edges
 * @returns {number[][]} the number of edges between any two nodes
 */
function distances(size, edges) {
  const neighbours = Array.from({ length: size }, (_, node) =>
    edges.flatMap(({ from, to }) => (from === node ? to : to === node ? from : [])));
  const reached = neighbours.map((_, start) => {
    const steps = new Map([[start, 0]]);
    for (const [node, distance] of steps) {
      for (const next of neighbours[node] ?? []) if (!steps.has(next)) steps.set(next, distance + 1);
    }
    return steps;
  });
  const apart = Math.max(Math.sqrt(size) / 2, ...reached.map((steps) => Math.max(...steps.values())), 1);
  return reached.map((steps) => neighbours.map((_, node) => steps.get(node) ?? apart));
}

/**
 * Stress majorization: each node moves, in turn, to where its distances in the picture best match those in the graph.
 * @param {number} size
 * @param {Edge[]} edges
 * @returns {Point[]}
 */
function layOut(size, edges) {
  const wanted = distances(size, edges);
  const goldenAngle = 2.4;
  const points = wanted.map((_, i) => ({ x: Math.sqrt(i + 1) * Math.cos(i * goldenAngle), y: Math.sqrt(i + 1) * Math.sin(i * goldenAngle) }));
  for (let round = 0; round < 120 && size > 1; round++) {
    points.forEach((point, i) => {
      let [x, y, weights] = [0, 0, 0];
      points.forEach((other, j) => {
        const distance = wanted[i]?.[j];
        if (!distance) return;
        const [dx, dy, weight] = [point.x - other.x, point.y - other.y, distance ** -2];
        const stretch = distance / (Math.sqrt(dx * dx + dy * dy) || 1);
        x += weight * (other.x + dx * stretch);
        y += weight * (other.y + dy * stretch);
        weights += weight;
      });
      Object.assign(point, { x: x / weights, y: y / weights });
    });
  }
  // Turning the longest extent to the horizontal suits a wide pane, and a crowd needs more room.
  const mean = { x: points.reduce((sum, p) => sum + p.x, 0) / size, y: points.reduce((sum, p) => sum + p.y, 0) / size };
  const centred = points.map(({ x, y }) => ({ x: x - mean.x, y: y - mean.y }));
  const angle = Math.atan2(centred.reduce((sum, p) => sum + 2 * p.x * p.y, 0), centred.reduce((sum, p) => sum + p.x ** 2 - p.y ** 2, 0)) / 2;
  const [cos, sin, room] = [Math.cos(angle), Math.sin(angle), Math.max(1, Math.sqrt(size / 25))];
  return centred.map(({ x, y }) => ({ x: (x * cos + y * sin) * unit.x * room, y: (y * cos - x * sin) * unit.y * room }));
}

/**
 * @param {Point & {width: number}} box
 * @param {Point} toward
 * @returns {Point} where the line from a box's middle leaves it
 */
function border(box, toward) {
  const [dx, dy] = [toward.x - box.x, toward.y - box.y];
  const share = Math.min((box.width / 2 + 2) / Math.abs(dx), (nodeHeight / 2 + 2) / Math.abs(dy), 1);
  return { x: box.x + dx * share, y: box.y + dy * share };
}

/**
 * @param {Edge} edge
 * @param {Point & {width: number}} from
 * @param {Point & {width: number}} to
 * @param {number} bend sets it apart from other edges between the same nodes
 */
function drawEdge({ label, dashed, choose }, from, to, bend) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy);
  const control = length === 0 ? { x: from.x, y: from.y - 80 - 40 * Math.abs(bend) }
    : { x: from.x + dx / 2 - (dy / length) * bend * 130, y: from.y + dy / 2 + (dx / length) * bend * 64 };
  const [start, end] = length === 0 ? [-14, 14].map((shift) => ({ x: from.x + shift, y: from.y - nodeHeight / 2 }))
    : [border(from, control), border(to, control)];
  if (!start || !end) return [];
  const d = `M${start.x} ${start.y}Q${control.x} ${control.y} ${end.x} ${end.y}`;
  const turn = (Math.atan2(end.y - control.y, end.x - control.x) * 180) / Math.PI;
  const drawn = svg('g', { class: choose ? 'edge choice' : 'edge' }, svg('title', {}, label),
    svg('path', { d, class: 'reach' }), svg('path', { d, 'stroke-dasharray': dashed ? '5 4' : 'none' }),
    svg('path', { d: 'M0 0l-9 -4v8z', class: 'tip', transform: `translate(${end.x} ${end.y}) rotate(${turn})` }),
    svg('text', { x: (start.x + 2 * control.x + end.x) / 4, y: (start.y + 2 * control.y + end.y) / 4 }, shortened(label, longestLabel)));
  if (choose) drawn.addEventListener('click', choose);
  return drawn;
}

/**
 * @param {Vertex[]} nodes
 * @param {Edge[]} edges
 * @param {string} name what the picture shows, for those who cannot see it
 */
export function drawNetwork(nodes, edges, name) {
  const points = layOut(nodes.length, edges);
  const boxes = nodes.map((node, i) => {
    const text = shortened(node.label, longestLabel);
    return { ...node, x: 0, y: 0, ...points[i], text, width: text.length * characterWidth + 20 };
  });
  const margin = edges.some(({ from, to }) => from === to) ? 90 : 44;
  const [left, top] = [Math.min(0, ...boxes.map((b) => b.x - b.width / 2)) - 16, Math.min(0, ...boxes.map((b) => b.y)) - margin];
  const width = Math.max(0, ...boxes.map((b) => b.x + b.width / 2)) + 16 - left;
  const height = Math.max(0, ...boxes.map((b) => b.y)) + 44 - top;
  return svg('svg', { class: 'network', width, height, viewBox: `${left} ${top} ${width} ${height}`, role: 'img', 'aria-label': name },
    ...edges.flatMap((edge) => {
      const [from, to] = [boxes[edge.from], boxes[edge.to]];
      const parallel = edges.filter((e) => (e.from === edge.from && e.to === edge.to) || (e.from === edge.to && e.to === edge.from));
      const place = parallel.indexOf(edge);
      const bend = from === to ? place : (place - (parallel.length - 1) / 2) * Math.sign(edge.to - edge.from);
      return from && to ? drawEdge(edge, from, to, bend) : [];
    }),
    ...boxes.map(({ x, y, width, text, title, kind }) => svg('g', { class: `node ${kind}` }, svg('title', {}, title),
      svg('rect', { x: x - width / 2, y: y - nodeHeight / 2, width, height: nodeHeight, rx: kind === 'literal' ? 3 : 13 }),
      svg('text', { x, y }, text))));
}
