import { Card } from '../../components/page.js';
import { Empty, Loaded } from '../../components/states.js';
import { Table } from '../../components/table.js';
import { Badge, Facts, Pairs } from '../../components/values.js';
import { text } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { html } from '../../core/view.js';
import { policyColumns } from '../policies.js';
import { isStream, POLICY_KEYS } from './settings.js';

const EFFECT = { label: 'Effect', key: 'effect', show: (effect) => html`<${Badge} tone=${effect.startsWith('obeyed') ? 'good' : 'warn'}>${effect}<//>` };

const SECONDS = { Y: 365 * 86_400, M: 30 * 86_400, D: 86_400, h: 3600, m: 60, s: 1 };

/** 24h and 1D are the same age. */
const comparable = (key, value) => (key === 'max-age' && value ? parseInt(value, 10) * SECONDS[value.at(-1)] : text(value));

/** Those of these settings that the queue does not follow: its type ignores them, or another value overrules them. */
function unused(settings, { effective_settings: obeyed }) {
  return Object.fromEntries(Object.entries(settings).filter(([name, value]) => {
    const key = name.replace(/^x-/, '');
    // The number of copies shows among the replicas, and a value below 1 switches a setting off.
    const judged = Object.hasOwn(POLICY_KEYS, key) && key !== 'initial-cluster-size' && (key in obeyed || !(value < 1));
    return judged && comparable(key, obeyed[key]) !== comparable(key, value);
  }));
}

function effectOf(policy, queue, whole) {
  const left = Object.keys(unused(policy.definition, queue)).length;
  if (!left) return whole;
  return left === Object.keys(policy.definition).length ? 'no effect' : `partly ${whole}`;
}

function Settings({ queue, fromPolicies }) {
  const without = { ...unused(fromPolicies, queue), ...unused(queue.arguments, queue) };
  return html`
    <${Card} title="Settings">
      <${Facts} of=${{
        'In effect': html`<${Pairs} of=${queue.effective_settings} />`,
        'Without effect': Object.keys(without).length ? html`<${Pairs} of=${without} />` : '',
        'From policies': html`<${Pairs} of=${fromPolicies} />`,
        'From arguments': html`<${Pairs} of=${queue.arguments} />`,
      }} />
      ${Object.keys(without).length > 0 && html`<p class="note">A setting has no effect where this type of queue ignores it, or another value overrules it.</p>`}
    <//>`;
}

export function QueuePolicy({ queue, at }) {
  return html`
    <${Loaded} resource=${useResource(`${at}/policy`)}>${({ policy, operator_policy: cap, shadowed, effective }) => html`
      <${Card} title="Policies that match">
        <${Table} columns=${[EFFECT, ...policyColumns]}
          rows=${[policy && { ...policy, effect: effectOf(policy, queue, 'obeyed') }, cap && { ...cap, effect: effectOf(cap, queue, 'obeyed as a cap') }, ...shadowed.map((other) => ({ ...other, effect: other.operator ? 'shadowed cap' : 'shadowed' }))].filter(Boolean)}
          empty=${html`<${Empty} title="No policy matches this queue">
            Only its arguments apply. A policy leaves it out if one of its keys is for another type, such as ${isStream(queue) ? 'max-length or message-ttl' : 'max-age'}.
          <//>`} />
        ${shadowed.length > 0 && html`<p class="note">Policies do not add up: only the one of highest priority applies, and shadowed ones have no effect.</p>`}
      <//>
      <${Settings} queue=${queue} fromPolicies=${effective} />`}
    <//>`;
}
