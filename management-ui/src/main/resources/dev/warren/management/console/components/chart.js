import { compact, dig } from '../core/format.js';
import { html, useEffect, useRef, useState } from '../core/view.js';
import uPlot from '../lib/uplot.js';
import { theme } from '../core/theme.js';
import { Card } from './page.js';

const KEPT_SECONDS = 600;
const LEAST_SECONDS = 30;
const HEIGHT = 180;
const WHOLE_STEPS = Array.from({ length: 13 }, (unused, power) => [1, 2, 5].map((step) => step * 10 ** power)).flat();

/** The last ten minutes of a polled object, as [seconds, object] pairs. */
export function useHistory(latest) {
  const [history, setHistory] = useState([]);
  useEffect(() => {
    const now = Date.now() / 1000;
    if (latest) setHistory((last) => [...last.filter(([at]) => at > now - KEPT_SECONDS), [now, latest]]);
  }, [latest]);
  return history;
}

/** Such a sample is drawn as a gap, since it would look like a fall. */
const isPartial = (sample) => sample.state === 'down' || sample.queue_totals?.partial;

function options(element, series) {
  const color = (name) => getComputedStyle(element).getPropertyValue(name);
  const axis = { stroke: color('--muted'), font: `11px ${color('--sans')}`, ticks: { show: false } };
  const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString('sv');
  return {
    width: element.clientWidth,
    height: HEIGHT,
    padding: [10, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { range: (plot, from, to) => [Math.min(from, (to = plot.data[0].at(-1) ?? 0) - LEAST_SECONDS), to] },
      y: { range: (plot, low, high) => [0, Math.max(4, high * 1.15)] },
    },
    axes: [
      { ...axis, size: 28, space: 90, grid: { show: false }, values: (plot, ticks) => ticks.map(clock) },
      { ...axis, size: 48, incrs: WHOLE_STEPS, grid: { stroke: color('--line'), width: 1 }, values: (plot, ticks) => ticks.map(compact) },
    ],
    series: [{}, ...series.map((line, i) => ({
      stroke: color(`--series-${i}`),
      fill: i === 0 ? `${color('--series-0')}1a` : undefined,
      // Acks mostly equal deliveries, and would hide them.
      dash: i === 2 ? [4 * devicePixelRatio, 6 * devicePixelRatio] : undefined,
      width: 2,
      points: { show: false },
    }))],
  };
}

/** `series` maps each label to a dotted key in the history. The legend follows the pointer. */
export function Chart({ title, history, series, format }) {
  const element = useRef();
  const plot = useRef();
  const [pointed, setPointed] = useState(null);
  const palette = theme.use();
  const lines = Object.values(series).map((key) => history.map(([, sample]) => (isPartial(sample) ? null : dig(sample, key) ?? 0)));
  const data = [history.map(([at]) => at), ...lines];

  useEffect(() => {
    const hooks = { setCursor: [({ cursor }) => setPointed(cursor.idx)] };
    const drawn = new uPlot({ ...options(element.current, lines), hooks }, data, element.current);
    const resizing = new ResizeObserver(([{ contentRect }]) => drawn.setSize({ width: contentRect.width, height: HEIGHT }));
    resizing.observe(element.current);
    plot.current = drawn;
    return () => {
      resizing.disconnect();
      drawn.destroy();
    };
  }, [palette]);
  useEffect(() => plot.current.setData(data), [history]);

  return html`
    <${Card} title=${title}>
      <div class="chart" ref=${element} role="img" aria-label="Chart of ${title}" />
      <div class="legend">
        ${Object.keys(series).map((label, i) => html`<span class="series-${i}">${label} <b>${format(lines[i].at(pointed ?? -1))}</b></span>`)}
      </div>
    <//>`;
}

export const MESSAGE_RATES = {
  Published: 'message_stats.publish_details.rate',
  Delivered: 'message_stats.deliver_get_details.rate',
  Acked: 'message_stats.ack_details.rate',
  Redelivered: 'message_stats.redeliver_details.rate',
};
