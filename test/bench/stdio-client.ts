import { once } from 'node:events';
import { compare, timed } from './measuring.js';

/** A client that parses what it receives, as every real one does. */
export function connect(args, box) {
  const child = box.start(process.execPath, args);
  const exited = once(child, 'exit');
  let pieces = [];
  let waiting;
  let count = 0;
  child.stderr.resume();
  child.stdout.on('data', (chunk) => {
    let start = 0;
    for (let end; (end = chunk.indexOf(10, start)) >= 0; start = end + 1) {
      const message = JSON.parse(Buffer.concat([...pieces, chunk.subarray(start, end)]));
      pieces = [];
      if (message.error) throw new Error(message.error.message);
      if (waiting?.matches(message)) waiting.resolve(message);
    }
    if (start < chunk.length) pieces.push(chunk.subarray(start));
  });
  const next = (matches) => new Promise((resolve) => (waiting = { matches, resolve }));
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  function request(method, params) {
    const id = ++count;
    send({ id, method, params });
    return next((message) => message.id === id);
  }
  return {
    pid: child.pid,
    next,
    call: (name = 'small') => request('tools/call', { name, arguments: { query: 'a few words', limit: 10 } }),
    async initialize() {
      await request('initialize', {
        protocolVersion: '2025-11-25',
        capabilities: {},
        clientInfo: { name: 'bench', version: '1' },
      });
      send({ method: 'notifications/initialized' });
    },
    close: () => (child.stdin.end(), exited),
  };
}

/** Each side's median round trip, in microseconds. */
export function roundTrips(clients, rounds, tool) {
  return compare(rounds, async (side) => {
    const samples = [];
    while (samples.length < 100) samples.push(1000 * (await timed(() => clients[side].call(tool))));
    return samples;
  });
}
