import { expect } from 'vitest';
import { scratch } from '../../support/scratch.js';
import { startWrapped } from '../support/client.js';
import { remoteServer } from './servers.js';

export const UNKNOWN = /^error: .*The outcome is unknown/;
export const NOT_RUN = /^error: .*The request was not run/;

/** Starts `wrap --url`, and is its client. `stateless` is the era that the client speaks. */
export function startRemote(box, url, { flags = [], stateless, ...options } = {}) {
  const server = stateless ? ['--stateless'] : [];
  const client = startWrapped(box, { flags: ['--url', url, ...flags], command: [], server, ...options });
  const changes = () => client.received.filter(({ method }) => method === 'notifications/tools/list_changed').length;
  return Object.assign(client, {
    changes,
    changed: (times = 1) => expect.poll(changes).toBeGreaterThanOrEqual(times),
    work: (ticket) => client.call('work', { ticket }),
    slow: (ticket) => client.call('slow', { ticket }),
    toolNames: async () => (await client.request('tools/list')).result.tools.map(({ name }) => name),
  });
}

/** A server and a client that has made its handshake and listed the tools. */
export async function connected(serverOptions = {}, clientOptions = {}) {
  const box = scratch();
  const remote = await remoteServer(serverOptions);
  const client = startRemote(box, remote.url, clientOptions);
  expect(await client.greet()).toHaveProperty('result');
  expect(await client.toolNames()).toContain('work');
  return { box, remote, client };
}
