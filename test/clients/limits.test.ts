import { execFileSync } from 'node:child_process';
import { symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { frontmatterField } from '../../src/clients/claude-code/frontmatter.js';
import { Files } from '../../src/files/files.js';
import { readSettings } from '../../src/files/settings/read.js';
import { scratch } from '../support/scratch.js';
import { register } from '../support/set-up.js';
import { look } from './support/look.js';

const DEEP = "it is nested too deeply (mcptether's limit is 500 levels)";
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const CODEX_HUB = '[mcp_servers.hub]\ncommand = "a"\n';

test.each([
  ['claude-code', '.mcp.json', DEEP, () => '['.repeat(100_000)],
  ['opencode', 'opencode.jsonc', DEEP, () => `// note\n${'{"a":'.repeat(100_000)}`],
  ['codex', '.codex/config.toml', DEEP, () => `a = ${'['.repeat(100_000)}`],
  ['codex', '.codex/config.toml', DEEP, () => `[${'a.'.repeat(100_000)}a]`],
  ['codex', '.codex/config.toml', "it is too large (mcptether's limit is 2 MiB of TOML)", () => 'a = 1\n'.repeat(2e6)],
])('for %s, a limit on %s is said as ours: %s', (client, file, problem, content) => {
  const box = scratch();
  register(box, { user: { hub: { command: 'a' } } });
  box.write('~/.codex/config.toml', CODEX_HUB);
  box.write('~/.config/opencode/opencode.json', { mcp: { hub: { type: 'local', command: ['a'] } } });
  box.write(file, content());
  const found = look(box, { client, trust: true });
  expect(found.said.map(({ message }) => message)).toEqual([
    `${problem}. mcptether does not read this file, so what it sets is unknown.`,
  ]);
  expect(found.states('hub')).toEqual(['user active']);
});

test('a file of nothing but syntax errors is reported at the first', () => {
  const box = scratch();
  box.write('.mcp.json', `{\n${'x '.repeat(1e6)}`);
  expect(look(box).said).toMatchObject([{ line: 2, message: expect.stringContaining('Claude Code drops') }]);
});

test('too many servers and too large an entry are reported, and the rest is read', () => {
  const box = scratch();
  const large = `[mcp_servers.large]\ncommand = "${'x'.repeat(140_000)}"\n`;
  box.write('~/.codex/config.toml', large + times(1500, (at) => `[mcp_servers.s${at}]\ncommand = "a"\n`).join(''));
  const found = look(box);
  expect([found.servers.length, found.winner('s998').line]).toEqual([1000, 1999]);
  expect(found.said.map(({ message }) => message)).toEqual([
    'it has 1501 servers. mcptether reads only the first 1000.',
    "The entry is too large (mcptether's limit is 128 KiB), so it is not checked.",
  ]);
});

test.each([
  ['claude-code', '~/.claude.json', 1, /A0, .*, A19 and 4980 more, which are not set/],
  ['cursor', '~/.cursor/mcp.json', 20, /does not expand \$\{A0\}/],
])('for %s, thousands of bad references in one entry give a short report', (client, file, count, message) => {
  const box = scratch();
  box.write(file, { mcpServers: { hub: { command: 'a', args: [times(5000, (at) => `\${A${at}}`).join('')] } } });
  const { said } = look(box, { client });
  expect(said).toHaveLength(count);
  expect(said[0].message).toMatch(message);
});

test('a pipe or a device is not opened, and what it could deny or set is not probed', () => {
  const box = scratch();
  register(box, { user: { hub: { command: 'a' } } });
  box.write('~/.claude/other', '');
  symlinkSync('/dev/zero', box.path('~/.claude/settings.json'));
  box.write('~/.cursor/mcp.json', { mcpServers: { piped: { command: 'a', envFile: '~/.env' } } });
  execFileSync('mkfifo', [box.path('~/.env')]);
  const found = look(box);
  expect([found.winner('hub').skipProbe, found.winner('piped').skipProbe]).toEqual([
    'mcptether does not read ~/.claude/settings.json, which may deny it',
    `mcptether does not read ${box.path('~/.env')}: it is not a regular file`,
  ]);
});

test('front matter that is too long or too deep for YAML is read as plain words', () => {
  const names = times(4000, (at) => `mcp__hub__t${at}`);
  expect(frontmatterField(`tools:\n  - ${names.join('\n  - ')}`, 'tools').split(/\s+/)).toEqual(names);
  expect(frontmatterField(`tools: ${'['.repeat(20_000)}`, 'tools')).toBeTypeOf('string');
});

test('settings with very many mistakes keep what is right', () => {
  const box = scratch();
  box.write('.mcptether.json', { bell: false, ...Object.fromEntries(times(20_000, (at) => [`k${at}`, 1])) });
  const [{ settings, issues }] = readSettings(box.host, new Files(), [box.project]);
  expect([settings, issues.length]).toEqual([{ bell: false }, 100]);
});

test.each([
  ['{ match = "exact", value = "aaa" }', 'aaa', 'runs'],
  ['{ match = "prefix", value = "b" }', 'aaa', 'refused'],
  ['{ match = "regex", expression = "a+" }', 'aaa', 'runs'],
  ['{ match = "regex", expression = "a+" }', 'aab', 'refused'],
  ['{ match = "regex", expression = "(a+)+b" }', 'a'.repeat(60), 'not probed'],
  ['', 'aaa', 'refused'],
])("under Codex's matcher %s, the argument %s: %s", (matcher, arg, outcome) => {
  const box = scratch();
  box.write('~/.codex/config.toml', `${CODEX_HUB}args = ["${arg}"]\n`);
  const rule = `[mcp_servers.hub.identity]\ncommand = { executable = "a", args = [${matcher}] }\n`;
  box.write(join(box.host.root, 'etc/codex/requirements.toml'), rule);
  const winner = look(box).winner('hub');
  expect(winner ? (winner.skipProbe ? 'not probed' : 'runs') : 'refused').toBe(outcome);
});

test('a ~/.claude.json of 130 MiB is over our limit, and nothing is said of what Claude Code does with it', () => {
  const box = scratch();
  truncateSync(register(box), 130 * 1024 * 1024);
  expect(look(box).said.map(({ message }) => message)).toEqual([
    'it is larger than 128 MiB. mcptether does not read this file, so what it sets is unknown.',
  ]);
});
