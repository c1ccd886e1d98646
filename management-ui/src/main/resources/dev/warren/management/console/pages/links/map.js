import { toneOf } from '../../components/values.js';
import { compact, duration, plural, rate, shorten, visible } from '../../core/format.js';
import { widthOf } from '../../core/measure.js';
import { setQuery } from '../../core/router.js';
import { html } from '../../core/view.js';
import { causeOf, totals, worstState } from './sites.js';

const LEAST_WIDTH = 180;
const HEIGHT = 64;
const ROW = 104;
const GAP = 230;
const LANE = 9;
const SMALLEST_SCALE = 0.75;

export const lag = (millis) => (millis > 0 && millis < 1000 ? `${millis} ms` : duration(millis));

/** All links in one direction. Its label lies on the side away from the other direction. */
function Lane({ links, from, to, y, below }) {
  const total = totals(links);
  const head = Math.sign(to - from);
  const label = [
    total.state === 'running' || total.rate ? rate(total.rate) : total.state,
    total.backlog > 0 && `${compact(total.backlog)} waiting`,
    total.lag > 0 && `lag ${lag(total.lag)}`,
  ].filter(Boolean).join(' · ');
  return html`
    <g class="lane ${toneOf(total.state)} ${total.state} ${total.rate > 0 ? 'flowing' : ''}">
      <path class="wire" d="M${from} ${y}H${to - 2 * head}" />
      <path d="M${to - 8 * head} ${y - 4}l${6 * head} 4l${-6 * head} 4" />
      <text x=${(from + to) / 2} y=${y + (below ? 17 : -9)} text-anchor="middle">${label}</text>
    </g>`;
}

function Site({ site: { name, to, from }, x, y, hub, boxWidth, chosen }) {
  const links = [...to, ...from];
  const error = links.find((link) => link.error && toneOf(link.state) === 'bad')?.error;
  const [near, far] = x < hub ? [hub, x + boxWidth] : [hub + boxWidth, x];
  const apart = to.length && from.length ? LANE : 0;
  const choose = () => setQuery({ q: chosen ? '' : name, page: '' });
  return html`
    ${to.length > 0 && html`<${Lane} links=${to} from=${near} to=${far} y=${y - apart} />`}
    ${from.length > 0 && html`<${Lane} links=${from} from=${far} to=${near} y=${y + apart} below=${apart > 0} />`}
    <g class="site ${toneOf(worstState(links))}" role="button" tabindex="0" aria-pressed=${chosen} aria-label="Show the links of ${name}"
      onClick=${choose} onKeyDown=${({ key }) => key === 'Enter' && choose()}>
      <title>${[name, error].filter(Boolean).join('\n')}</title>
      <rect x=${x} y=${y - HEIGHT / 2} width=${boxWidth} height=${HEIGHT} rx="10" />
      <circle cx=${x + 18} cy=${y - 9} r="4" />
      <text x=${x + 30} y=${y - 4}>${visible(name)}</text>
      <text x=${x + 14} y=${y + 16} class=${error ? 'error' : 'kind'}>${shorten(causeOf(error) ?? [...new Set(links.map(({ kind }) => kind))].sort().join(', '), 27)}</text>
    </g>`;
}

/** This site stands in the middle and is as tall as the rest, so that no two lanes cross. */
export function SiteMap({ home, sites, within, chosen }) {
  const bySending = sites.toSorted((a, b) => (a.to.length > 0) - (b.to.length > 0));
  const onLeft = sites.length === 1 ? Number(!sites[0].to.length) : Math.floor(sites.length / 2);
  const [left, right] = [bySending.slice(0, onLeft), bySending.slice(onLeft)];
  const rows = Math.max(1, left.length, right.length);
  const boxWidth = Math.max(LEAST_WIDTH, widthOf(home, '600 16px') + 28, ...sites.map(({ name }) => widthOf(name, '600 13px') + 44));
  const hub = 2 + (left.length ? boxWidth + GAP : 0);
  const [width, height] = [hub + boxWidth + (right.length ? boxWidth + GAP : 0) + 2, rows * ROW];
  const column = (members, x) => members.map((site, row) => html`
    <${Site} key=${site.name} site=${site} x=${x} y=${(row + 0.5 + (rows - members.length) / 2) * ROW} hub=${hub} boxWidth=${boxWidth} chosen=${site.name === chosen} />`);
  return html`
    <div class="scroll site-map">
      <svg width=${width} viewBox="0 0 ${width} ${height}" style=${{ minWidth: `${width * SMALLEST_SCALE}px` }} role="group" aria-label="Map of sites">
        ${column(left, 2)}
        ${column(right, hub + boxWidth + GAP)}
        <g class="home">
          <title>${home}</title>
          <rect x=${hub} y="10" width=${boxWidth} height=${height - 20} rx="12" />
          <text x=${hub + boxWidth / 2} y=${height / 2 - 3} text-anchor="middle">${visible(home)}</text>
          <text x=${hub + boxWidth / 2} y=${height / 2 + 16} text-anchor="middle" class="kind">this site${within.length ? `, ${plural(within.length, 'link')} within` : ''}</text>
        </g>
      </svg>
    </div>`;
}
