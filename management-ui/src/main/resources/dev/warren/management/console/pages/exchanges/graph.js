import { count, shorten } from '../../core/format.js';
import { link } from '../../core/router.js';
import { html } from '../../core/view.js';

const WIDTH = 190;
const HEIGHT = 40;
const ROW = 52;
const GAP = 210;
const SMALLEST_SCALE = 0.8;
const MOST_PER_COLUMN = 14;

/** Gives each node an x and a y. A crowded column keeps its exchanges and the nodes that are lit. */
function layOut(nodes, isLit) {
  const weight = (node) => 2 * isLit(node) + (node.kind === 'exchange');
  const columns = [...new Set(nodes.map(({ column }) => column))].sort((a, b) => a - b).map((number) => {
    const all = nodes.filter(({ column }) => column === number);
    return all.length > MOST_PER_COLUMN ? all.sort((a, b) => weight(b) - weight(a)).slice(0, MOST_PER_COLUMN) : all;
  });
  const rows = Math.max(...columns.map((column) => column.length));
  const places = new Map(columns.flatMap((column, i) =>
    column.map((node, row) => [node, { x: 2 + i * (WIDTH + GAP), y: 6 + (row + (rows - column.length) / 2) * ROW }])));
  return { places, width: columns.length * (WIDTH + GAP) - GAP + 4, height: rows * ROW };
}

function Edge({ from, to, labels, lit }) {
  const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
  // The curve comes first and the label sits on the straight end, where edges have parted.
  const bend = x2 > x1 ? x1 + 60 : x2 - 20;
  const label = labels.length > 1 ? `${shorten(labels[0], 17)} +${labels.length - 1}` : shorten(labels[0] ?? '', 21);
  return html`
    <g class=${`edge ${lit ? 'lit' : ''} ${x2 > x1 ? '' : 'back'}`}>
      <title>${labels.join('\n')}</title>
      <path d="M${x1} ${y1}C${x1 + 34} ${y1} ${bend - 34} ${y2} ${bend} ${y2}H${x2 - 1}m-6 -4l6 4l-6 4" />
      ${x2 > x1 && html`<text x=${x2 - 12} y=${y2 - 6} text-anchor="end">${label}</text>`}
    </g>`;
}

const Node = ({ vhost, node, at, lit }) => html`
  <a href=${link(`${node.kind}s`, vhost, node.name)} class="node ${node.kind} ${lit ? 'lit' : ''}">
    <title>${node.name}</title>
    <rect x=${at.x} y=${at.y} width=${WIDTH} height=${HEIGHT} rx=${node.kind === 'exchange' ? HEIGHT / 2 : 6} />
    <text x=${at.x + 18} y=${at.y + 17}>${shorten(node.name, 23)}</text>
    <text x=${at.x + 18} y=${at.y + 31} class="kind">${node.type} ${node.kind}</text>
  </a>`;

/** `reached` is a probe's answer; what it names is lit and the rest fades. */
export function Graph({ vhost, routes: { root, nodes, edges }, reached }) {
  const names = { queue: new Set(reached?.queues), exchange: new Set(reached && [root.name, ...reached.exchanges]) };
  const isLit = ({ kind, name }) => names[kind].has(name);
  const { places, width, height } = layOut(nodes, isLit);
  const drawn = edges.filter(({ from, to }) => places.has(from) && places.has(to));
  return html`
    <div class="scroll graph ${reached ? 'probed' : ''}">
      <svg width=${width} viewBox="0 0 ${width} ${height}" style=${{ minWidth: `${width * SMALLEST_SCALE}px` }} role="group" aria-label="Routing graph">
        ${drawn.map(({ from, to, labels }) => html`<${Edge} from=${places.get(from)} to=${places.get(to)} labels=${labels} lit=${isLit(from) && isLit(to)} />`)}
        ${[...places].map(([node, at]) => html`<${Node} vhost=${vhost} node=${node} at=${at} lit=${isLit(node)} />`)}
      </svg>
    </div>
    ${nodes.length > places.size && html`<p class="note">${count(nodes.length - places.size)} more are not drawn. Try a routing key to see the ones that it reaches.</p>`}`;
}
