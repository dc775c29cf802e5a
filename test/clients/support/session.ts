// Runs a real client up to its first request to a model, by when it has started its servers.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ROOT } from '../../support/scratch.js';

export const tool = (name) => join(ROOT, 'test/real/tools/node_modules/.bin', name);

/** Entries for the witness server, and what its copies have written down. */
export function witnesses(box) {
  const record = join(box.base, 'launches.jsonl');
  const args = (name, ...rest) => [join(import.meta.dirname, 'witness.mjs'), record, name, ...rest];
  const lines = () => (existsSync(record) ? readFileSync(record, 'utf8').split('\n').slice(0, -1) : []);
  return {
    args,
    entry: (name, ...rest) => ({ command: process.execPath, args: args(name, ...rest) }),
    launches: () => lines().map((line) => JSON.parse(line)),
  };
}

/** A model that never answers, so the client stays in its turn. `asked` is the first request that offers tools. */
export async function silentModel() {
  let hear;
  const asked = new Promise((resolve) => (hear = resolve));
  const server = createServer(async (request) => {
    const body = Buffer.concat(await request.toArray().catch(() => [])).toString();
    if (/"tools":\s*\[\s*\{/.test(body)) hear(JSON.parse(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

/** Resolves with the tools that the model is offered; with none, and `refused`, if the client exits first. */
export async function startSession(box, client, { env, cwd = box.project } = {}) {
  const model = await silentModel();
  const start = client.headless(box, model.url);
  const options = { cwd, env: { PWD: cwd, ...start.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] };
  const child = box.start(client.program, start.args, options);
  let stderr = '';
  child.stderr.on('data', (text) => (stderr += text));
  const request = await Promise.race([model.asked, once(child, 'close').then(() => undefined)]);
  return { child, stderr, refused: !request, offered: request ? client.offered(request) : [] };
}
