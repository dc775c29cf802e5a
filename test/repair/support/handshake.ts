import { once } from 'node:events';
import { createInterface } from 'node:readline';

/** Starts an entry as a desktop client would, and resolves with the name that the server gives. */
export async function handshake(box, { command, args, env }) {
  const child = box.start(command, args, { cwd: '/', env: { PATH: '/usr/bin:/bin', ...env } });
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`);
  const [line] = await once(createInterface({ input: child.stdout }), 'line');
  return JSON.parse(line).result?.serverInfo.name;
}
