import { Card } from '../../components/page.js';
import { Empty, Loaded } from '../../components/states.js';
import { Table } from '../../components/table.js';
import { Badge, Facts, Pairs } from '../../components/values.js';
import { useResource } from '../../core/resource.js';
import { html } from '../../core/view.js';
import { policyColumns } from '../policies.js';

const EFFECT = { label: 'Effect', key: 'effect', show: (effect) => html`<${Badge} tone=${effect.startsWith('shadowed') ? 'warn' : 'good'}>${effect}<//>` };

export function QueuePolicy({ queue, at }) {
  return html`
    <${Loaded} resource=${useResource(`${at}/policy`)}>${({ policy, operator_policy: cap, shadowed, effective }) => html`
      <${Card} title="Policies that match">
        <${Table} columns=${[EFFECT, ...policyColumns]}
          rows=${[policy && { ...policy, effect: 'obeyed' }, cap && { ...cap, effect: 'operator cap' }, ...shadowed.map((other) => ({ ...other, effect: other.operator ? 'shadowed cap' : 'shadowed' }))].filter(Boolean)}
          empty=${html`<${Empty} title="No policy matches this queue">Only its arguments apply.<//>`} />
        ${shadowed.length > 0 && html`<p class="note">Policies do not add up: only the one of highest priority applies, and shadowed ones have no effect.</p>`}
      <//>
      <${Card} title="Settings">
        <${Facts} of=${{ 'From policies': html`<${Pairs} of=${effective} />`, 'From arguments': html`<${Pairs} of=${queue.arguments} />` }} />
      <//>`}
    <//>`;
}
