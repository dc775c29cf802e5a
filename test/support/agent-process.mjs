// The process of a stand-in agent. It starts servers and passes requests on, as the test tells it over IPC.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const servers = new Map();
const waiting = new Map();

process.on('message', ({ ticket, name, entry, method, params }) => {
  if (entry) {
    const child = spawn(entry.command, entry.args ?? [], {
      env: { ...process.env, ...entry.env },
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    child.stdin.on('error', () => {});
    createInterface({ input: child.stdout }).on('line', (line) => {
      const reply = line.startsWith('{') ? JSON.parse(line) : {};
      if (waiting.delete(reply.id)) process.send({ ticket: reply.id, reply });
    });
    servers.set(name, child);
    process.send({ ticket, reply: child.pid });
    return;
  }
  const notifies = method.startsWith('notifications/');
  servers
    .get(name)
    .stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: notifies ? undefined : ticket, method, params })}\n`);
  if (notifies) process.send({ ticket });
  else waiting.set(ticket, true);
});
