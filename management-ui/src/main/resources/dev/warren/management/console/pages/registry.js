import { can } from '../core/session.js';
import { User } from './access/user.js';
import { Users } from './access/users.js';
import { Vhost } from './access/vhost.js';
import { Vhosts } from './access/vhosts.js';
import { Audit } from './audit.js';
import { Backup } from './backup.js';
import { Channel, Channels } from './clients/channels.js';
import { Connection, Connections } from './clients/connections.js';
import { Consumers } from './clients/consumers.js';
import { Cluster } from './cluster.js';
import { Contracts } from './contracts.js';
import { Definitions } from './definitions.js';
import { Erasure, Erasures } from './erasures.js';
import { Exchange } from './exchanges/exchange.js';
import { Exchanges } from './exchanges/exchanges.js';
import { Links } from './links/links.js';
import { Overview } from './overview.js';
import { Parameters } from './parameters.js';
import { Policies } from './policies.js';
import { Jobs } from './queues/jobs.js';
import { Queue } from './queues/queue.js';
import { Queues } from './queues/queues.js';
import { Standby } from './standby.js';
import { Trail } from './trail.js';

/**
 * Every section of the console, in the sidebar's order. An entry is all that a new one needs.
 *
 * routes:   address patterns and their pages; the sidebar leads to the first. A page gets the
 *           pattern's `:parts` and `query` as properties
 * icon:     an SVG path on a 16 by 16 grid
 * key:      "g" and this key go there
 * visible:  whether the user is offered it
 * searches: an API list whose objects Ctrl-K finds; their pages are at the same path
 * total:    the overview's count to show beside it
 */
export const sections = [
  { title: 'Overview', key: 'o', icon: 'M1.5 8.5h3l2-6 3 11 2-5h3', routes: { '': Overview } },

  { group: 'Messaging', title: 'Queues', key: 'q', total: 'queues', searches: 'queues',
    icon: 'M2 4h12v8H2zM6 4v8M10 4v8', routes: { queues: Queues, 'queues/:vhost/:name/:tab?': Queue } },
  { group: 'Messaging', title: 'Exchanges', key: 'e', total: 'exchanges', searches: 'exchanges',
    icon: 'M2 8h12M5 8c4 0 3-5 9-5M5 8c4 0 3 5 9 5', routes: { exchanges: Exchanges, 'exchanges/:vhost/:name': Exchange } },
  { group: 'Messaging', title: 'Contracts', key: 'm',
    icon: 'M3 2h10v12H3zM5.5 8l2 2 3-4', routes: { contracts: Contracts } },
  { group: 'Messaging', title: 'Links', key: 'l',
    icon: 'M6.5 9.5l3-3M7 4.5l1-1a3.2 3.2 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.2 3.2 0 0 1 3.5 8l1-1', routes: { 'links/:tab?': Links } },
    { group: 'Messaging', title: 'Trail', key: 't', icon: 'M3 2v12M3 4h6M6 8h7M3 12h4', routes: { trail: Trail } },
  { group: 'Messaging', title: 'Jobs', key: 'j', icon: 'M13.5 8a5.5 5.5 0 1 1-2-4.2M12 1v3H9', routes: { jobs: Jobs } },

  { group: 'Clients', title: 'Connections', key: 'c', total: 'connections',
    icon: 'M6 2v3M10 2v3M4 5h8v2a4 4 0 0 1-8 0zM8 11v3', routes: { connections: Connections, 'connections/:name': Connection } },
  { group: 'Clients', title: 'Channels', key: 'h', total: 'channels',
    icon: 'M2 5h12l-3-3M14 11H2l3 3', routes: { channels: Channels, 'channels/:name': Channel } },
  { group: 'Clients', title: 'Consumers', key: 's', total: 'consumers',
    icon: 'M8 2v8M5 7l3 3 3-3M2 10v4h12v-4', routes: { consumers: Consumers } },

  { group: 'Administration', title: 'Cluster', key: 'n', visible: can.monitor,
    icon: 'M2 2h12v5H2zM2 9h12v5H2zM5 4.5h.1M5 11.5h.1', routes: { cluster: Cluster } },
  { group: 'Administration', title: 'Standby', key: 'y', visible: can.monitor,
    icon: 'M2 2h8v8H2zM6 13.5h7.5V6', routes: { standby: Standby } },
  { group: 'Administration', title: 'Virtual hosts', key: 'v', visible: can.administer, searches: 'vhosts',
    icon: 'M8 2l6 3v6l-6 3-6-3V5zM2 5l6 3 6-3M8 8v6', routes: { vhosts: Vhosts, 'vhosts/:name': Vhost } },
  { group: 'Administration', title: 'Users', key: 'u', visible: can.administer, searches: 'users',
    icon: 'M8 8a3 3 0 1 0 0-6 3 3 0 0 0 0 6zM2.5 14c1-4.5 10-4.5 11 0', routes: { users: Users, 'users/:name': User } },
  { group: 'Administration', title: 'Policies', key: 'p',
    icon: 'M8 2l5 2v4c0 3-2 5-5 6-3-1-5-3-5-6V4z', routes: { 'policies/:tab?': Policies } },
  { group: 'Administration', title: 'Parameters', key: 'r', visible: can.setPolicies,
    icon: 'M2 5h12M2 11h12M6 3v4M10 9v4', routes: { 'parameters/:tab?': Parameters } },
  { group: 'Administration', title: 'Definitions', key: 'd', visible: can.administer,
    icon: 'M3 2h7l3 3v9H3zM6 8h4M6 11h4', routes: { definitions: Definitions } },
    { group: 'Administration', title: 'Backup', key: 'b', visible: can.administer,
    icon: 'M2 3h12v3H2zM3 6v7h10V6M6.5 9h3', routes: { backup: Backup } },
    { group: 'Administration', title: 'Erasures', key: 'x', visible: can.administer,
    icon: 'M9 3l4 4-6 6H4l-2-2zM6 6l4 4M7 13h7', routes: { erasures: Erasures, 'erasures/:vhost/:id': Erasure } },
  { group: 'Administration', title: 'Audit log', key: 'a', visible: can.administer,
    icon: 'M8 14A6 6 0 1 0 8 2a6 6 0 0 0 0 12zM8 5v3l2 2', routes: { 'audit/:tab?': Audit } },
];

export const visibleSections = () => sections.filter(({ visible }) => visible?.() ?? true);

export const homeOf = ({ routes }) => `#/${Object.keys(routes)[0].split('/:')[0]}`;
