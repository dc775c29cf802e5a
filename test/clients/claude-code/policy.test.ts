import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, scratch } from '../../support/scratch.js';
import { register } from '../../support/set-up.js';
import { look } from '../support/look.js';
import { LIST_CASES, LIST_SERVERS, policySetUp, SHELL, URL_CASES } from '../support/policy-cases.js';

function running(servers, settings, box = scratch()) {
  register(box, { user: servers });
  box.write('~/.claude/settings.json', settings);
  return Object.keys(servers).filter(look(box, { env: SHELL }).winner);
}

test.each(['deniedMcpServers', 'allowedMcpServers'])('every form of URL and command rule in %s', (key) => {
  const setUp = policySetUp(
    key,
    URL_CASES.map((_, at) => 2000 + at),
  );
  expect(running(setUp.servers, setUp.settings)).toEqual(setUp.running);
});

test.each(LIST_CASES)('the lists %j', (settings, names) => {
  expect(running(LIST_SERVERS, settings)).toEqual(names);
});

test('the files in managed-settings.d count as managed settings', () => {
  const box = scratch();
  const dropIn = (name, settings) =>
    box.write(join(box.host.root, 'etc/claude-code/managed-settings.d', name), settings);
  dropIn('10-deny.json', { env: { WHICH: 'a' }, deniedMcpServers: [{ serverCommand: ['true', '${WHICH}'] }] });
  dropIn('.hidden.json', { deniedMcpServers: [{ serverName: 'b' }] });
  expect(running(LIST_SERVERS, {}, box)).toEqual(['b', 'c.d']);
});

/** A server that leaves a mark when it starts, and a rule that denies it through a variable. */
function deniedServer(box) {
  const script = box.write('~/s.js', "require('node:fs').writeFileSync(`${__dirname}/started`, '');");
  return { words: ['node', script], rule: { serverCommand: ['node', '${HOME}/s.js'] } };
}

test('a denied server is not started, contacted or wrapped, even one that awaits approval', async () => {
  const box = scratch();
  let requests = 0;
  const remote = createServer((_, response) => response.end(`${++requests}`)).listen(0, '127.0.0.1');
  onTestFinished(() => remote.close());
  await once(remote, 'listening');
  const origin = `http://127.0.0.1:${remote.address().port}`;
  const { words, rule } = deniedServer(box);
  const hub = { command: words[0], args: words.slice(1) };
  register(box, { user: { hub, remote: { type: 'http', url: `${origin}/mcp` } } });
  box.write('.mcp.json', { mcpServers: { pending: hub } });
  box.write('~/.claude/settings.json', { deniedMcpServers: [rule, { serverUrl: origin }] });
  const before = [box.read('~/.claude.json'), box.read('.mcp.json')];

  const { servers } = JSON.parse((await box.mcptether(['check', '--json'])).stdout);
  expect(servers.map(({ registrations }) => registrations[0].state)).toEqual(['disabled', 'disabled', 'disabled']);
  expect((await box.mcptether(['fix', '--wrap', '--shared', '--yes'])).stderr).toBe('');
  expect([box.read('~/.claude.json'), box.read('.mcp.json')]).toEqual(before);
  expect([existsSync(box.path('~/started')), requests]).toEqual([false, 0]);
});

test('a denied command that a wrapper hides from the client is reported, and not started', async () => {
  const box = scratch();
  const { words, rule } = deniedServer(box);
  register(box, { user: { hub: { command: 'node', args: [CLI, 'wrap', '--name', 'hub', '--', ...words] } } });
  box.write('~/.claude/settings.json', { deniedMcpServers: [rule] });
  const { findings } = JSON.parse((await box.mcptether(['check', '--json'])).stdout);
  expect(findings.find(({ rule: name }) => name === 'entry-suspect').message).toContain('only because it is wrapped');
  expect(existsSync(box.path('~/started'))).toBe(false);
});
