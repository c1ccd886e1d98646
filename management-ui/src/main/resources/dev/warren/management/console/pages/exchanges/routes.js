import { api, path } from '../../core/api.js';
import { text, visible } from '../../core/format.js';

const MOST_FOLLOWED = 25;

export const ALTERNATE = 'if nothing matches';

export const labelOf = (binding) => visible(binding.routing_key)
  || Object.entries(binding.arguments ?? {}).filter(([key]) => key !== 'x-match').map(([key, value]) => `${key}=${text(value)}`).join(' ');

/**
 * The exchanges that feed one exchange and all that it leads to, as nodes {id, kind, name, type,
 * column} and edges {from, to, labels}.
 */
export async function loadRoutes(vhost, name) {
  const nodes = new Map();
  const edges = new Map();
  const unvisited = [];
  function node(kind, named, column) {
    const id = `${kind} ${named}`;
    if (!nodes.has(id)) {
      nodes.set(id, { id, kind, name: named, column });
      if (kind === 'exchange' && column >= 0) unvisited.push(nodes.get(id));
    }
    return nodes.get(id);
  }
  function connect(from, to, label) {
    const id = JSON.stringify([from.id, to.id]);
    if (!edges.has(id)) edges.set(id, { from, to, labels: [] });
    edges.get(id).labels.push(label);
  }

  const root = node('exchange', name, 0);
  const followed = new Set();
  while (unvisited.length && followed.size < MOST_FOLLOWED) {
    const from = unvisited.shift();
    const at = path`exchanges/${vhost}/${from.name}`;
    followed.add(from.name);
    // An alternate exchange need not exist.
    const [exchange, bindings] = await Promise.all([api.get(at), api.get(`${at}/bindings/source`)]).catch((error) => {
      if (error.status !== 404) throw error;
      return [{ type: 'missing' }, []];
    });
    from.type = exchange.type;
    bindings.forEach((binding) => connect(from, node(binding.destination_type, binding.destination, from.column + 1), labelOf(binding)));
    const alternate = exchange.arguments?.['alternate-exchange'] ?? exchange.effective_policy_definition?.['alternate-exchange'];
    if (alternate) connect(from, node('exchange', alternate, from.column + 1), ALTERNATE);
  }
  for (const binding of await api.get(path`exchanges/${vhost}/${name}/bindings/destination`)) {
    if (!followed.has(binding.source)) connect(node('exchange', binding.source, -1), root, labelOf(binding));
  }
  return { root, nodes: [...nodes.values()], edges: [...edges.values()] };
}
