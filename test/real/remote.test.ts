// Real clients behind `wrap --url`, through a server's restart and through its being down at their start.
import { expect, test, vi } from 'vitest';
import { remoteServer } from '../supervisor/http/servers.js';
import { CLI, scratch } from '../support/scratch.js';
import { AGENTS } from './truth/agents.js';

const CLIENTS = AGENTS.filter(({ title }) => ['claude -p', 'Codex', 'Gemini CLI', 'OpenCode'].includes(title));
const SERVERS = {
  gone404: { forgotten: 404 },
  gone400: { forgotten: 400 },
  legacy: { transport: 'sse' },
  stateless: { transport: 'stateless' },
};

test.each(CLIENTS)('$title keeps its remote servers', async (agent) => {
  const box = scratch();
  const remotes = {};
  const entries = {};
  for (const [name, options] of Object.entries(SERVERS)) {
    remotes[name] = await remoteServer(options);
    entries[name] = { command: process.execPath, args: [CLI, 'wrap', '--name', name, '--url', remotes[name].url] };
  }
  const names = Object.keys(remotes);
  const rows = Object.fromEntries(names.map((name) => [name, {}]));

  /** Waits until the model is offered every server. Then it calls each once, and each must have run and answered. */
  async function expectWorking(session, ticket) {
    const tools = names.map((name) => agent.qualify(name, 'work'));
    const offered = () => session.turn(async (turn) => tools.filter((tool) => turn.tools.includes(tool)));
    await vi.waitFor(async () => expect(await offered()).toEqual(tools), { timeout: 60_000, interval: 1000 });
    if (!ticket) return;
    const calls = tools.map((name, at) => ({ name, input: { ticket: `${ticket}-${names[at]}` } }));
    const heard = await session.turn(async ({ callAll }) =>
      JSON.stringify((await callAll(calls)).body).match(/done \w+-\w+/g),
    );
    for (const name of names) {
      expect(heard).toContain(`done ${ticket}-${name}`);
      expect(remotes[name].ran.filter((ran) => ran.startsWith(ticket))).toHaveLength(1);
    }
  }

  const first = await agent.start(box, entries, rows);
  await expectWorking(first, 'before');
  for (const remote of Object.values(remotes)) await remote.restart();
  await expectWorking(first, 'restarted');

  await first.stop?.();
  for (const remote of Object.values(remotes)) remote.down();
  const second = await agent.start(box, entries, rows);
  await expectWorking(second);
  for (const remote of Object.values(remotes)) await remote.up();
  await expectWorking(second, 'late');
});
