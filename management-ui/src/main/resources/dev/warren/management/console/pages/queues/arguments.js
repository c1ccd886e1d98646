import { openForm } from '../../components/form.js';
import { api, path } from '../../core/api.js';
import { named } from '../../core/format.js';
import { ARGUMENT_KEYS, isStream, STREAM_ARGUMENT_KEYS } from './settings.js';

/** Only what was edited is sent, so that a change by someone else meanwhile stays. */
function edits(before, after) {
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  return Object.fromEntries(keys.filter((key) => JSON.stringify(before[key]) !== JSON.stringify(after[key])).map((key) => [key, after[key] ?? null]));
}

export const changeArguments = (queue) => openForm({
  title: named`Arguments of ${queue.name}`,
  about: 'The queue keeps its messages and consumers. A client that declares it with the old arguments is refused from now on.',
  fields: [{ name: 'settings', label: 'Arguments', type: 'pairs', value: queue.arguments, keys: isStream(queue) ? STREAM_ARGUMENT_KEYS : ARGUMENT_KEYS }],
  action: 'Change', done: 'Arguments changed',
  submit: ({ settings }) => api.patch(path`queues/${queue.vhost}/${queue.name}`, { arguments: edits(queue.arguments, settings) }),
});
