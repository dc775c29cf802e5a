// Plans for many servers, in which a step sees only its own server until the guard looks at the whole.
import { expect, test } from 'vitest';
import { planRepairs } from '../../src/repair/plan.js';
import { entryOf, INSTALLATION, innerOf, setUp } from './support/set-up.js';

const serverOf = (box, name) => [...box.server, `--${name}`];
const namesUpTo = (length) => Array.from({ length }, (_, at) => `s${at}`);
const register = (box, names) =>
  box.claude({ mcpServers: Object.fromEntries(names.map((name) => [name, entryOf(serverOf(box, name))])) });
const notWrapped = (box) =>
  Object.entries(box.json('~/.claude.json').mcpServers).flatMap(([name, entry]) => (innerOf(entry) ? [] : name));

test('twice the servers take about twice the resolved entries', async () => {
  async function entriesResolved(length) {
    const box = setUp();
    register(box, namesUpTo(length));
    const input = await box.readInput()();
    let resolved = 0;
    const counting = (config) => {
      const resolve = (query) => {
        const resolution = config.adapter.resolve(query);
        resolved += resolution.entries.length;
        return resolution;
      };
      return { ...config, adapter: { ...config.adapter, resolve } };
    };
    const servers = input.servers.map((one) => ({ ...one, main: counting(one.main) }));
    const { items } = await planRepairs({ ...input, servers }, box.host, INSTALLATION, { wrap: true, asked: 'yes' });
    expect(items.filter(({ kind }) => kind === 'repair')).toHaveLength(length);
    expect(resolved).toBeGreaterThan(length);
    return resolved;
  }
  expect((await entriesResolved(40)) / (await entriesResolved(20))).toBeLessThan(2.2);
});

test('a wrap that harms another server is left out, and the rest are made', async () => {
  const box = setUp();
  register(box, namesUpTo(5));
  // Claude Code leaves out a plugin's server while an entry has the same command.
  const installPath = box.path('~/plugin');
  box.write('~/plugin/.mcp.json', { mcpServers: { twin: entryOf(serverOf(box, 's3')) } });
  box.write('~/.claude/plugins/installed_plugins.json', {
    version: 2,
    plugins: { 'kit@shop': [{ scope: 'user', installPath }] },
  });
  box.write('~/.claude/settings.json', { enabledPlugins: { 'kit@shop': true } });
  expect(await box.fix('--wrap', '--yes')).toMatch(/s3: After this repair, Claude Code would start plugin:kit:twin/);
  expect(notWrapped(box)).toEqual(['s3']);
});

test('a wrap that harms its own server is left out, and the rest are made', async () => {
  const box = setUp();
  const names = namesUpTo(5);
  const entries = names.map((name) => [name, entryOf(serverOf(box, name))]);
  const loop = entryOf(['sh', '-c', `while true; do ${serverOf(box, 's3').join(' ')}; done`]);
  box.claude({ mcpServers: { ...Object.fromEntries(entries), s3: loop } });
  box.write('~/.claude/settings.json', { deniedMcpServers: [{ serverCommand: serverOf(box, 's3') }] });
  expect(await box.fix('--wrap', '--yes')).toContain('s3 in a form that gets past deniedMcpServers');
  expect(notWrapped(box)).toEqual(['s3']);
});
