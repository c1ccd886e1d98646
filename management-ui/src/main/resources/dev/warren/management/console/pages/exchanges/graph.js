import { count } from '../../core/format.js';
import { link } from '../../core/router.js';
import { html } from '../../core/view.js';
import { CURVE, layOut, LINE, PADDING } from './layout.js';
import { ALTERNATE, labelOf } from './routes.js';

const SMALLEST_SCALE = 0.8;

const middle = (box) => box.y + box.height / 2;
const curve = (x, from, to) => `C${x + CURVE / 2} ${from} ${x + CURVE / 2} ${to} ${x + CURVE} ${to}`;

/** Each curve comes first, and the label sits on the straight end, where edges have parted. */
function forward(boxes, arrival) {
  const heights = [...boxes.slice(0, -1).map(middle), arrival];
  return boxes.slice(0, -1).map((box, i) => `H${box.x + box.width}${curve(box.x + box.width, heights[i], heights[i + 1])}`).join('');
}

/** It goes round below the graph. */
const backward = ([from, to], arrival, floor) => `h12V${floor}H${to.x - 18}V${arrival}`;

function Edge({ way: { boxes, arrival, back, label, labels, lit }, floor }) {
  const [from, to] = [boxes[0], boxes.at(-1)];
  return html`
    <g class=${`edge ${lit ? 'lit' : ''} ${back ? 'back' : ''}`}>
      <title>${[`${from.node.name} → ${to.node.name}`, ...labels].join('\n')}</title>
      <path d="M${from.x + from.width} ${middle(from)}${back ? backward(boxes, arrival, floor) : forward(boxes, arrival)}H${to.x - 1}m-6 -4l6 4l-6 4" />
      <text x=${back ? from.x + from.width : to.x - 12} y=${(back ? floor : arrival) - 5} text-anchor="end">${label}</text>
    </g>`;
}

function Node({ vhost, box: { node, lines, x, y, width, height } }) {
  const top = y + (height - lines.length * LINE) / 2 + 4;
  return html`
    <a href=${link(`${node.kind}s`, vhost, node.name)} class="node ${node.kind} ${node.lit ? 'lit' : ''}">
      <rect x=${x} y=${y} width=${width} height=${height} rx=${node.kind === 'exchange' ? 18 : 6} />
      ${lines.map((line, i) => html`<text x=${x + PADDING} y=${top + i * LINE}>${line}</text>`)}
      <text x=${x + PADDING} y=${top + lines.length * LINE} class="kind">${node.caption}</text>
    </a>`;
}

/** The labels of the bindings along an edge that the probe's message takes. Both ends can be reached by other ways. */
function taken({ from, to, labels }, reached) {
  const matched = reached?.bindings.filter(({ source }) => source === from.name) ?? [];
  if (from.lit && to.lit && !matched.length) return labels.filter((label) => label === ALTERNATE);
  return matched.filter((binding) => binding.destination === to.name && binding.destination_type === to.kind).map(labelOf);
}

/** `reached` is a probe's answer; what it names is lit and the rest fades. */
export function Graph({ vhost, routes, reached }) {
  const nodes = new Map(routes.nodes.map((node) => [node, {
    ...node, caption: `${node.type ?? ''} ${node.kind}`, lit: reached?.[`${node.kind}s`].includes(node.name) ?? false,
  }]));
  const edges = routes.edges.map(({ from, to, labels }) => {
    const edge = { from: nodes.get(from), to: nodes.get(to), labels };
    const used = taken(edge, reached);
    return { ...edge, lit: used.length > 0, label: (used[0] ?? labels[0]) + (labels.length > 1 ? ` +${labels.length - 1}` : '') };
  });
  const { boxes, ways, width, height } = layOut([...nodes.values()], edges);
  const backs = ways.filter(({ back }) => back);
  return html`
    <div class="scroll graph ${reached ? 'probed' : ''}">
      <svg width=${width} viewBox="0 0 ${width} ${height + backs.length * 20}" style=${{ minWidth: `${width * SMALLEST_SCALE}px` }} role="group" aria-label="Routing graph">
        ${ways.map((way) => html`<${Edge} way=${way} floor=${height + backs.indexOf(way) * 20 + 14} />`)}
        ${boxes.map((box) => html`<${Node} vhost=${vhost} box=${box} />`)}
      </svg>
    </div>
    ${nodes.size > boxes.length && html`<p class="note">${count(nodes.size - boxes.length)} more are not drawn. Try a routing key to see the ones that it reaches.</p>`}`;
}
