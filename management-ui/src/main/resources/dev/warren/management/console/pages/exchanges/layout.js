// Places the routing graph in columns, so that no edge runs behind a node or shares a stretch with another.
import { widthOf, wrapped } from '../../core/measure.js';

export const LINE = 15;
export const PADDING = 18;
const SPACING = 12;
const PORT = 18;
const LEAST_WIDTH = 130;
const MOST_PER_COLUMN = 14;

export const CURVE = 70;
const NAME_FONT = '500 12.5px';
const LABEL_FONT = '11px';

/** Moves each node to the right of all that lead to it. An edge that closes a circle is left to point back. */
function columnsOf(nodes, edges) {
  const columns = new Map(nodes.map((node) => [node, 0]));
  const finished = [];
  const seen = new Set();
  function visit(node) {
    if (seen.has(node)) return;
    seen.add(node);
    edges.filter(({ from }) => from === node).forEach(({ to }) => visit(to));
    finished.unshift(node);
  }
  nodes.forEach(visit);
  finished.forEach((node, i) => edges.filter(({ from, to }) => from === node && finished.indexOf(to) > i)
    .forEach(({ to }) => columns.set(to, Math.max(columns.get(to), columns.get(node) + 1))));
  return columns;
}

/** A crowded level keeps its exchanges and the nodes that are lit. */
function thinned(nodes) {
  const weight = (node) => 2 * node.lit + (node.kind === 'exchange');
  return [...new Set(nodes.map(({ column }) => column))].flatMap((level) => {
    const all = nodes.filter(({ column }) => column === level);
    return all.length > MOST_PER_COLUMN ? all.sort((a, b) => weight(b) - weight(a)).slice(0, MOST_PER_COLUMN) : all;
  });
}

/**
 * Gives a box {node, lines, x, y, width, height} for each node that is drawn, and for each edge the
 * boxes that it passes and the height at which it arrives.
 */
export function layOut(allNodes, allEdges) {
  const nodes = thinned(allNodes);
  const edges = allEdges.filter(({ from, to }) => nodes.includes(from) && nodes.includes(to));
  const columnOf = columnsOf(nodes, edges);
  const columns = Array.from({ length: Math.max(...columnOf.values()) + 1 }, () => []);
  const boxes = new Map(nodes.map((node) => {
    const lines = wrapped(node.name);
    const arriving = edges.filter(({ to }) => to === node).length;
    const width = Math.max(LEAST_WIDTH, ...[...lines, node.caption].map((line) => widthOf(line, NAME_FONT) + 2 * PADDING));
    const box = { node, lines, width, height: Math.max(25 + lines.length * LINE, (arriving + 1) * PORT) };
    columns[columnOf.get(node)].push(box);
    return [node, box];
  }));
  const ways = edges.map((edge) => {
    const passed = columns.slice(columnOf.get(edge.from) + 1, columnOf.get(edge.to)).map((column) => {
      column.push({ width: 0, height: PORT });
      return column.at(-1);
    });
    return { ...edge, back: columnOf.get(edge.to) <= columnOf.get(edge.from), boxes: [boxes.get(edge.from), ...passed, boxes.get(edge.to)] };
  });

  const heightOf = (column) => column.reduce((sum, box) => sum + box.height + SPACING, 0);
  const height = Math.max(...columns.map(heightOf));
  let right = 0;
  columns.forEach((column, i) => {
    const labels = ways.filter((way) => !way.back && column.includes(way.boxes.at(-1))).map(({ label }) => widthOf(label, LABEL_FONT, '--mono'));
    const x = i ? right + CURVE + Math.max(0, ...labels) + 24 : 24;
    const width = Math.max(...column.map((box) => box.width));
    let y = (height - heightOf(column) + SPACING) / 2;
    for (const box of column) {
      Object.assign(box, { x, y, width });
      y += box.height + SPACING;
    }
    right = x + width;
  });
  for (const box of boxes.values()) {
    const arriving = ways.filter((way) => way.boxes.at(-1) === box).sort((a, b) => a.boxes.at(-2).y - b.boxes.at(-2).y);
    arriving.forEach((way, i) => Object.assign(way, { arrival: box.y + (box.height * (i + 1)) / (arriving.length + 1) }));
  }
  return { boxes: [...boxes.values()], ways, width: right + 24, height };
}
