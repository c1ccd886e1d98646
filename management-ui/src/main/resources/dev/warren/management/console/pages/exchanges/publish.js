import { openForm } from '../../components/form.js';
import { api, parseExactly, path } from '../../core/api.js';
import { named } from '../../core/format.js';

const PROPERTIES = {
  content_type: 'application/json', message_id: 'text', correlation_id: 'text', reply_to: 'queue', type: 'text', app_id: 'text',
  expiration: 'milliseconds', priority: '0 to 255', timestamp: 'seconds since 1970', content_encoding: 'gzip', user_id: 'your name',
  cluster_id: 'text', delivery_mode: '1 or 2',
};
const NUMERIC = ['priority', 'timestamp', 'delivery_mode'];

/** The API ignores a property that AMQP does not have, which would lose it in silence. */
function property([key, value]) {
  const name = key.toLowerCase().replaceAll('-', '_');
  if (!Object.hasOwn(PROPERTIES, name)) {
    throw new Error(`“${key}” is not a property. Make it a header, or use one of ${Object.keys(PROPERTIES).join(', ')}.`);
  }
  if (NUMERIC.includes(name) && !/^\s*(0|[1-9]\d*)\s*$/.test(value)) throw new Error(`“${key}” must be a whole number.`);
  return [name, NUMERIC.includes(name) ? parseExactly(value) : value];
}

/** To an exchange, or straight to one queue. */
export const publish = ({ vhost, exchange = 'amq.default', queue }) => openForm({
  title: named`Publish to ${queue ?? exchange}`,
  fields: [
    !queue && { name: 'routing_key', label: 'Routing key' },
    { name: 'payload', label: 'Body', type: 'textarea' },
    { name: 'base64', label: 'The body is Base64', type: 'checkbox' },
    { name: 'persistent', label: 'Persistent', type: 'checkbox', value: true, hint: 'survives a restart' },
    { name: 'headers', label: 'Headers', type: 'pairs' },
    { name: 'properties', label: 'Properties', type: 'text-pairs', keys: PROPERTIES },
  ],
  action: 'Publish', done: 'Message published',
  async submit({ routing_key = queue, payload, base64, persistent, headers, properties }) {
    const { routed } = await api.post(path`exchanges/${vhost}/${exchange}/publish`, {
      routing_key, payload, payload_encoding: base64 ? 'base64' : 'string',
      properties: { delivery_mode: persistent ? 2 : 1, headers, ...Object.fromEntries(Object.entries(properties).map(property)) },
    });
    if (!routed) throw new Error('No queue took the message, so it was dropped. Check the routing key and the headers.');
  },
});
