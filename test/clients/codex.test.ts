import { join } from 'node:path';
import { expect, test } from 'vitest';
import { whyNotProbed } from '../../src/clients/discovery.js';
import { scratch } from '../support/scratch.js';
import { look } from './support/look.js';

const WRAPPED = `[mcp_servers.hub]
command = "mcptether"
args = ["wrap", "--name", "hub", "--", "node", "hub.js"]
env = { A = "1" }
`;
const trusting = (box) => `[projects."${box.project}"]\ntrust_level = "trusted"\n`;

test("a project's args replace a wrapper's, and the wrapped entry is still shown", () => {
  const box = scratch();
  box.write('~/.codex/config.toml', WRAPPED + trusting(box));
  box.write('.codex/config.toml', '\n[mcp_servers.hub]\nargs = ["other.js"]\nenv = { B = "2" }\n');
  const [winner, lower] = look(box).server('hub').entries;
  expect(winner).toMatchObject({ state: 'active', scope: 'project', line: 2, fromProject: true });
  expect(winner.raw).toEqual({ args: ['other.js'], env: { B: '2' } });
  expect(winner.launch).toMatchObject({ command: 'mcptether', args: ['other.js'], env: { A: '1', B: '2' } });
  expect(lower).toMatchObject({ state: 'shadowed', merged: true, fromProject: false });
  expect(lower.launch.args[0]).toBe('wrap');
});

test('a project cannot trust itself, and adds nothing to a user entry until the user does', () => {
  const box = scratch();
  box.write('~/.codex/config.toml', WRAPPED);
  box.write('.codex/config.toml', `[mcp_servers.hub]\nenv = { B = "2" }\n${trusting(box)}`);
  const found = look(box);
  expect(found.states('hub')).toEqual(['project unapproved', 'user active']);
  expect(found.winner('hub').launch.env).toEqual({ A: '1' });
  expect(found.clientConfigs[0].resolution.trusted).toBe(false);
  expect(look(box, { trust: true }).winner('hub').launch.env).toEqual({ A: '1', B: '2' });
});

test("a flag laid over a project's entry is still the project's", () => {
  const box = scratch();
  box.write('~/.codex/config.toml', trusting(box));
  box.write('.codex/config.toml', '[mcp_servers.hub]\ncommand = "node"\n');
  const winner = look(box, { client: 'codex', argv: ['codex', '-c', 'mcp_servers.hub.env.A=plain text'] }).winner(
    'hub',
  );
  expect(winner).toMatchObject({
    scope: 'flag',
    fromProject: true,
    launch: { command: 'node', env: { A: 'plain text' } },
  });
});

test('a folder relative to an untrusted project is not started in', () => {
  const box = scratch();
  box.write('~/.codex/config.toml', '[mcp_servers.hub]\ncommand = "./run"\ncwd = "tools"\n');
  expect(whyNotProbed(look(box).server('hub').main)).toMatch(/not trusted/);
});

test('one malformed entry is named, and takes every other server with it', () => {
  const box = scratch();
  box.write('~/.codex/config.toml', `${WRAPPED}[mcp_servers.bad]\ncommand = "x"\nurl = "http://localhost:1"\n`);
  const found = look(box);
  expect(found.said).toMatchObject([
    { rule: 'entry-invalid', message: expect.stringMatching(/does not start.*"command" and "url"/) },
  ]);
  expect(found.states('hub')).toEqual(['user invalid']);
});

test('a file that is not UTF-8 is refused', () => {
  const box = scratch();
  box.write('~/.codex/config.toml', Buffer.from(`# café\n${WRAPPED}`, 'latin1'));
  expect(look(box).said).toMatchObject([{ rule: 'config-unreadable', fix: 'Save it as UTF-8.' }]);
});

test('headers come from variables, and are secrets', () => {
  const box = scratch();
  const remote =
    'url = "http://localhost:1"\nbearer_token_env_var = "HUB_TOKEN"\nenv_http_headers = { X-Team = "TEAM" }';
  box.write('~/.codex/config.toml', `[mcp_servers.hub]\n${remote}\n`);
  const found = look(box, { env: { HUB_TOKEN: 'abcdefgh', TEAM: 'blue' } });
  expect(found.winner('hub').launch.headers).toEqual({ Authorization: 'Bearer abcdefgh', 'X-Team': 'blue' });
  expect(found.server('hub').masker.text('got abcdefgh')).toBe('got •••');
  expect(look(box).said).toMatchObject([{ rule: 'variable-unset', message: expect.stringContaining('HUB_TOKEN') }]);
});

test("CODEX_HOME moves the user file, and an administrator's list pins commands", () => {
  const box = scratch();
  box.write('~/elsewhere/config.toml', `${WRAPPED}[mcp_servers.docs]\ncommand = "docs"\n`);
  const admitted =
    '[mcp_servers.hub]\nidentity = { command = "node" }\n[mcp_servers.docs]\nidentity = { command = "docs" }\n';
  box.write(join(box.host.root, 'etc/codex/requirements.toml'), admitted);
  const found = look(box, { env: { CODEX_HOME: box.path('~/elsewhere') } });
  expect([found.states('hub'), found.states('docs')]).toEqual([['user disabled'], ['user active']]);
  expect(found.clientConfigs[0].resolution.commandPolicy(found.winner('docs'))).toContain('requirements.toml');
});
