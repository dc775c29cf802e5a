// The real Claude Code gives the verdicts that test/clients/claude-code/policy.test.ts expects of us.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { look } from '../clients/support/look.js';
import { LIST_CASES, LIST_SERVERS, policySetUp, SHELL, URL_CASES } from '../clients/support/policy-cases.js';
import { scratch } from '../support/scratch.js';
import { direct } from '../support/set-up.js';
import { CLAUDE, headlessClaude, setUpClaude } from './support/claude.js';

async function listen() {
  const server = createServer((_, response) => response.writeHead(404).end()).listen(0, '127.0.0.1');
  onTestFinished(() => server.close());
  await once(server, 'listening');
  return server.address().port;
}

/** A blocked server is absent from `claude mcp list`. */
async function listed(servers, settings) {
  const box = scratch();
  box.write('~/.claude/settings.json', settings);
  const env = { ...setUpClaude(box, { servers }), ...SHELL };
  const output = await text(box.start(CLAUDE, ['mcp', 'list'], { env, stdio: ['ignore', 'pipe', 'inherit'] }).stdout);
  expect(output).toMatch(/MCP server/);
  return Object.keys(servers).filter((name) => output.includes(`\n${name}: `));
}

test.each(['deniedMcpServers', 'allowedMcpServers'])('every form of URL and command rule in %s', async (key) => {
  const { servers, settings, running } = policySetUp(key, await Promise.all(URL_CASES.map(listen)));
  expect(await listed(servers, settings)).toEqual(running);
});

test.each(LIST_CASES)('the lists %j', async (settings, running) => {
  expect(await listed(LIST_SERVERS, settings)).toEqual(running);
});

test("in a session, a rule takes variables from the shell and the user's settings, but not the project's", async () => {
  const box = scratch();
  const entry = (word) => direct(word, { TOOLS: 'tool' });
  const rule = (word) => ({ serverCommand: [entry(word).command, ...entry(word).args] });
  box.write('.claude/settings.json', { env: { IN_PROJECT: 'project' } });
  box.write('~/.claude/settings.json', {
    env: { IN_USER: 'user' },
    deniedMcpServers: ['${IN_SHELL}', '${IN_USER}', '${IN_PROJECT}'].map(rule),
  });
  const servers = Object.fromEntries(['shell', 'user', 'project'].map((name) => [name, entry(name)]));
  const env = { IN_SHELL: 'shell' };
  const claude = await headlessClaude(box, { servers, env });
  await claude.offered('mcp__project__tool');
  expect(claude.events.find(({ subtype }) => subtype === 'init').mcp_servers.map(({ name }) => name)).toEqual([
    'project',
  ]);
  expect(Object.keys(servers).filter(look(box, { env }).winner)).toEqual(['project']);
});
