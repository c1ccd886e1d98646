import { Chart, useHistory } from '../../components/chart.js';
import { ask } from '../../components/form.js';
import { Button, Card, Page } from '../../components/page.js';
import { Loaded } from '../../components/states.js';
import { Badge, Facts, Pairs } from '../../components/values.js';
import { api, path } from '../../core/api.js';
import { named, plural, rate, some } from '../../core/format.js';
import { useResource } from '../../core/resource.js';
import { go, link } from '../../core/router.js';
import { can } from '../../core/session.js';
import { html } from '../../core/view.js';
import { Browser } from '../queues/browser.js';
import { isDelayed } from '../queues/settings.js';
import { Bindings } from './bindings.js';
import { Traits } from './exchanges.js';
import { publish } from './publish.js';
import { Routing } from './routing.js';

const RATES = { In: 'message_stats.publish_in_details.rate', Out: 'message_stats.publish_out_details.rate' };

export function Exchange({ vhost, name, query }) {
  const at = path`exchanges/${vhost}/${name}`;
  const resource = useResource(at, { every: 2000 });
  const { data } = resource;
  const history = useHistory(data);
  const remove = () => ask({
    title: named`Delete ${name}?`,
    load: () => Promise.all([api.get(`${at}/bindings/source`), api.get(`${at}/bindings/destination`), api.get(at)]),
    about: ([from, to, { messages_delayed: delayed }]) => html`
      <strong>${plural(from.length + to.length, 'binding')}${from.length > 0 && `, which feed ${some([...new Set(from.map(({ destination }) => destination))])}`}.</strong>
      <p>They go with it, and clients that publish to it get an error.</p>
      ${isDelayed(data) && html`
        <strong>It holds ${plural(delayed, 'delayed message')}, to be deleted for good.</strong>`}`,
    done: 'Exchange deleted', submit: () => api.delete(at).then(() => go(link('exchanges'))),
  });
  return html`
    <${Page} title=${name} parent=${['Exchanges', link('exchanges')]}
      badges=${data && html`<${Badge} title="Virtual host">${vhost}<//><${Badge}>${data.type}<//><${Traits} exchange=${data} />`}
      actions=${data && can.change() && html`
        ${!data.internal && html`<${Button} onClick=${() => publish({ vhost, exchange: name })}>Publish<//>`}
        ${!name.startsWith('amq.') && html`<${Button} kind="danger" onClick=${remove}>Delete exchange<//>`}`}>
      <${Loaded} resource=${resource}>${(exchange) => html`
        <${Routing} vhost=${vhost} name=${name} query=${query} />
        ${exchange.name && html`<${Bindings} title="Bindings" source="${at}/bindings/source" vhost=${vhost} from=${name} />`}
                ${isDelayed(exchange) && html`<${Browser} queue=${exchange} at=${at} query=${query} />`}
        <div class="columns">
          <${Chart} title="Message rates" history=${history} series=${RATES} format=${rate} />
          <${Card} title="Details">
            <${Facts} of=${{ Type: exchange.type, 'Delayed messages': exchange.messages_delayed, Arguments: html`<${Pairs} of=${exchange.arguments} />`, Policy: exchange.policy }} />
          <//>
        </div>`}
      <//>
    <//>`;
}
