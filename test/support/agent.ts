import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './scratch.js';

/** Where Claude Code keeps its logs of a server in a project. */
export function claudeLogFolder(box, project, server) {
  const cache = process.platform === 'darwin' ? 'Library/Caches' : '.cache';
  const dashed = (text) => text.replace(/[^a-z0-9]/gi, '-');
  return join(box.home, cache, 'claude-cli-nodejs', dashed(project), `mcp-logs-${dashed(server)}`);
}

/**
 * A real process that looks like Claude Code from outside: its name, its session file, its children and its logs.
 * With `argv0`, it has another client's name.
 */
export function startAgent(box, { cwd = box.project, args = [], recorded = true, argv0 } = {}) {
  const script = box.write(
    '~/bin/claude',
    `import(${JSON.stringify(join(ROOT, 'test/support/agent-process.mjs'))});\n`,
  );
  const child = box.start(process.execPath, [script, ...args], {
    cwd,
    argv0,
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const logName = `${new Date().toISOString().replace(/[:.]/g, '-')}.jsonl`;
  const replies = new Map();
  let sessionId;
  let tickets = 0;
  child.on('message', ({ ticket, reply }) => replies.get(ticket)(reply));
  const tell = (message) =>
    new Promise((resolve) => {
      replies.set(++tickets, resolve);
      child.send({ ticket: tickets, ...message });
    });

  /** A new session id, as after `/clear`. */
  function clear() {
    sessionId = randomUUID();
    const entrypoint = args.includes('-p') ? 'sdk-cli' : 'cli';
    if (recorded) box.write(`~/.claude/sessions/${child.pid}.json`, { pid: child.pid, sessionId, cwd, entrypoint });
  }
  clear();

  function log(name, text, level = 'debug') {
    const folder = claudeLogFolder(box, cwd, name);
    mkdirSync(folder, { recursive: true });
    const line = { [level]: text, timestamp: new Date().toISOString(), sessionId, cwd };
    appendFileSync(join(folder, logName), `${JSON.stringify(line)}\n`);
  }

  const request = (name, method, params) => tell({ name, method, params });

  /** Starts a server, shakes hands, and resolves with the pid of the direct child. */
  async function connect(name, entry, { logsStart = true } = {}) {
    if (logsStart) log(name, 'Starting connection with timeout of 30000ms');
    const pid = await tell({ name, entry });
    await request(name, 'initialize', {
      protocolVersion: '2025-11-25',
      capabilities: {},
      clientInfo: { name: 't', version: '1' },
    });
    await request(name, 'notifications/initialized');
    log(name, 'Successfully connected (transport: stdio) in 50ms');
    return pid;
  }

  /** Resolves with the pid of the server process that answered. */
  const call = async (name, tool = 'search') =>
    Number((await request(name, 'tools/call', { name: tool })).result?.content[0].text);

  async function kill() {
    child.kill('SIGKILL');
    await once(child, 'exit');
  }

  return { pid: child.pid, connect, request, call, log, clear, kill };
}
