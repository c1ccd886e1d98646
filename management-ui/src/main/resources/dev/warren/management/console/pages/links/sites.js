// Turns the API's links into the sites of the map, and the traffic to and from each.

const WORST_FIRST = ['retrying', 'stalled', 'blocked', 'starting', 'paused', 'running', 'finished'];

const hostOf = (uri) => uri?.match(/^\w+:\/\/(?:[^/]*@)?([^/?]*)/)?.[1];

/** The name of the site at one end of a link, or nothing for this one. */
export function siteOf({ uri, site }, home) {
  const host = hostOf(uri);
  return site && site !== home ? site : host || undefined;
}

/** An error without the addresses around it, which are shown beside it anyway. */
export const causeOf = (error) => error?.replace(/^amqps?:\S*: /, '').replace(/: \S*\/\S+:\d+$/, '');

export const worstState = (links) => WORST_FIRST.find((state) => links.some((link) => link.state === state));

export const totals = (links) => ({
  state: worstState(links),
  rate: links.reduce((sum, link) => sum + (link.rate ?? 0), 0),
  backlog: links.reduce((sum, link) => sum + (link.backlog ?? 0), 0),
  lag: links.reduce((most, link) => Math.max(most, link.lag_ms ?? 0), 0),
});

/** A mesh peer carries both directions. A shovel between two other sites passes through this one. */
export function sitesOf(links, peers, home) {
  const sites = new Map();
  const site = (name) => sites.get(name) ?? sites.set(name, { name, to: [], from: [] }).get(name);
  const within = [];
  for (const link of links.filter(({ kind }) => kind !== 'mesh' || !peers.length)) {
    const [source, destination] = [siteOf(link.source, home), siteOf(link.destination, home)];
    if (source) site(source).from.push(link);
    if (destination) site(destination).to.push(link);
    if (!source && !destination) within.push(link);
  }
  for (const { name, state, error, out, in: inward } of peers) {
    site(name).to.push({ kind: 'mesh', state, error, ...out });
    site(name).from.push({ kind: 'mesh', state, error, ...inward });
  }
  return { sites: [...sites.values()].sort((a, b) => a.name.localeCompare(b.name)), within };
}
