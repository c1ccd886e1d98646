import { Card, Page } from '../components/page.js';
import { Empty, Loaded, Notice } from '../components/states.js';
import { exchangeName } from '../components/values.js';
import { path } from '../core/api.js';
import { count, duration, named, time, visible } from '../core/format.js';
import { useResource, useVhostNames } from '../core/resource.js';
import { setQuery } from '../core/router.js';
import { html } from '../core/view.js';

const EVENTS = 100;

const TONES = { waiting: 'warn', delivered: 'series-1', acknowledged: 'good' };

const after = (millis) => `+${millis < 1000 ? `${count(Math.max(0, millis))} ms` : duration(millis)}`;

/** One queue's part: a bar from the message's arrival to its last step, on the event's own scale. */
function Lane({ delivery, from, span }) {
  const { site, queue, consumer, state, reason, attempts, time: reached, enqueued_at: enqueued, delivered_at: delivered } = delivery;
  const x = (millis) => `${2 + (96 * Math.max(0, millis - from)) / span}%`;
  const details = [reason?.replaceAll('_', ' '), attempts > 1 && `${count(attempts)} attempts`].filter(Boolean).join(', ');
  return html`
    <li class=${TONES[state] ?? 'bad'}>
      <span><span class="muted">${visible(site)}</span> ${visible(queue)}${consumer && named` (${consumer})`}</span>
      <svg aria-hidden="true">
        <line class="axis" x1="2%" x2="98%" y1="50%" y2="50%" />
        <line x1=${x(enqueued)} x2=${x(reached)} y1="50%" y2="50%" />
        ${delivered && html`<circle class="delivered" cx=${x(delivered)} cy="50%" r="3" />`}
        <circle cx=${x(reached)} cy="50%" r="5" />
      </svg>
      <span><span class="state">${state}</span> <span class="muted">${details}</span></span>
      <time class="muted" title=${time(reached)}>${after(reached - from)}</time>
    </li>`;
}

function Event({ event: { time: published, user, site, exchange, routing_key: key, message_id: id, deliveries, withheld_by: withheld } }) {
  const span = deliveries.reduce((longest, each) => Math.max(longest, each.time - published), 1);
  return html`
    <li>
      <p>
        <strong>${time(published)}</strong>
        ${named` ${user ?? 'Someone'} at ${site} published to ${exchangeName(exchange)} with the key “${key}”`}
        ${id && html` <code>${visible(id)}</code>`}
      </p>
      <ul>${deliveries.map((delivery) => html`<${Lane} delivery=${delivery} from=${published} span=${span} />`)}</ul>
      ${!deliveries.length && html`<p class="muted">It is in no queue that you may read.</p>`}
      ${withheld.map((name) => html`<p class="muted">${named`${name} has left out queues that the link’s user may not read.`}</p>`)}
    </li>`;
}

const Gap = ({ site, answered, error }) => html`
  <${Notice} tone="warn">${answered ? named`${site} could not answer for all of its queues.` : named`${site} did not answer: ${error}.`}<//>`;

const Timeline = ({ trail: { items, more, sites } }) => html`
  ${sites.filter(({ complete }) => !complete).map(Gap)}
  ${items.length
    ? html`<ol class="timeline">${items.toReversed().map((event) => html`<${Event} key=${event.id} event=${event} />`)}</ol>`
    : html`<${Empty} title="No event of this key is known">Only an exchange whose policy has a trail-header leaves a trail.<//>`}
  ${more && html`<p class="note">These are the newest events. The command “warren trail” lists more.</p>`}`;

export function Trail({ query: { key, vhost: chosen } }) {
  const vhosts = useVhostNames();
  const vhost = chosen ?? vhosts[0];
  const trail = useResource(key && vhost ? path`trail/${vhost}?key=${key}&limit=${EVENTS}` : null);
  function follow(event) {
    event.preventDefault();
    setQuery({ key: event.target.elements['trail-key'].value, vhost });
  }
  return html`
    <${Page} title="Trail" about="What has become of each event of a record, at every site. The newest comes first.">
      <${Card}>
        <form class="toolbar" onSubmit=${follow}>
          <input class="filter" name="trail-key" aria-label="Key" placeholder="Key, such as 4711" autocomplete="off" key=${key} defaultValue=${key} />
          ${vhosts.length > 1 && html`
            <select name="vhost" aria-label="Virtual host" value=${vhost} onChange=${({ target }) => setQuery({ vhost: target.value })}>
              ${vhosts.map((name) => html`<option value=${name}>${visible(name)}</option>`)}
            </select>`}
          <button>Follow</button>
        </form>
        ${key && html`<${Loaded} resource=${trail}>${(data) => html`<${Timeline} trail=${data} />`}<//>`}
      <//>
    <//>`;
}
