// No repair costs any client a server or a tool, or gets a server past a policy.
import { linkSync, lstatSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { proposeRepairs } from '../../src/repair/propose.js';
import { startAgent } from '../support/agent.js';
import { kill } from '../support/scratch.js';
import { entryOf, INSTALLATION, innerOf, setUp, textOf, wrapLine } from './support/set-up.js';

const LINKS = [
  ['symbolic', symlinkSync],
  ['hard', linkSync],
];
const loopOf = (script) => entryOf(['sh', '-c', script]);

describe.each(LINKS)('an ignored place that is a %s link', (_, link) => {
  test.each([
    ['to the user file', '~/.claude.json', ['mcp.json']],
    ['to the user file, twice', '~/.claude.json', ['mcp.json', '.mcp.json']],
    ['to Cursor’s file', '~/.cursor/mcp.json', ['mcp.json']],
  ])('%s leads to no edit', async (__, real, names) => {
    const box = setUp();
    box.claude({ user: box.direct() });
    box.write('~/.cursor/mcp.json', { mcpServers: { hub: box.direct() } });
    mkdirSync(box.path('~/.claude'));
    for (const name of names) link(box.path(real), box.path(`~/.claude/${name}`));
    const original = box.read(real);
    await box.fix('--yes');
    await box.fix('hub', '--yes', '--client', 'claude-code');
    expect(box.read(real)).toBe(original);
  });
});

test.each(LINKS)('two clients’ files that are one by a %s link are wrapped once, and stay one', async (_, link) => {
  const box = setUp();
  const files = [box.claude({ user: box.direct() }), box.path('~/.cursor/mcp.json')];
  mkdirSync(box.path('~/.cursor'));
  link(...files);
  const original = box.read(files[0]);
  const inodes = () => new Set(files.map((file) => statSync(file).ino));
  await box.fix('--wrap', '--yes');
  expect([innerOf(box.user()), inodes().size]).toEqual([box.server, 1]);
  expect(readdirSync(box.path('~/.local/state/mcptether/repairs/1'))).toEqual(['0.after', '0.before', 'record.json']);
  await box.undo();
  expect([files.map(box.read), inodes().size]).toEqual([[original, original], 1]);
});

test('undo goes to the file that was repaired, though its link leads elsewhere by then', async () => {
  const box = setUp();
  const [work, play] = ['work', 'play'].map((name) =>
    box.write(`~/${name}.json`, { mcpServers: { hub: box.direct() } }),
  );
  const original = box.read(work);
  const link = box.path('~/.claude.json');
  symlinkSync(work, link);
  await box.fix('--wrap', '--yes');
  rmSync(link);
  symlinkSync(play, link);
  await box.undo();
  expect([box.read(work), box.read(play), lstatSync(link).isSymbolicLink()]).toEqual([original, original, true]);
});

describe('--keep local --wrap leaves the local command, wrapped', () => {
  test.each([
    ['a plain loop', (line) => loopOf(`while true; do ${line}; sleep 1; done`)],
    ['a loop that does more', (line) => loopOf(`cd /; while true; do ${line} >&1; done`)],
    ['a loop around another server', (line) => loopOf(`while true; do ${line} --other; done`)],
    ['another server, wrapped', (line) => entryOf(wrapLine([...line.split(' '), '--other']))],
  ])('when the user entry is %s', async (_, user) => {
    const box = setUp();
    box.claude({ user: user(box.server.join(' ')), local: box.direct() });
    expect(await box.fix('hub', '--keep', 'local', '--wrap', '--yes')).toContain('Repaired');
    expect([box.user(), innerOf(box.local())]).toEqual([undefined, box.server]);
  });
});

describe('a policy', () => {
  const deny = (box, file = '~/.claude/settings.json') =>
    box.write(file, { deniedMcpServers: [{ serverCommand: [box.server[0], '${HOME}/server.mjs'] }] });

  test.each([
    ['runs it', (box) => ({ user: box.direct() }), []],
    ['loops around it', (box) => ({ user: loopOf(`while true; do ${box.server.join(' ')}; done`) }), []],
    [
      'is hidden, and is the one to keep',
      (box) => ({ user: box.direct(), local: entryOf(wrapLine([...box.server, '-v'])) }),
      ['--keep', 'user'],
    ],
  ])('that denies a command is not got round by wrapping an entry that %s', async (_, entries, flags) => {
    const box = setUp();
    const original = box.read(box.claude(entries(box)));
    deny(box);
    await box.fix('hub', '--wrap', '--yes', ...flags);
    expect(box.read('~/.claude.json')).toBe(original);
  });

  test('holds for an entry that is not approved yet', async () => {
    const box = setUp();
    box.claude();
    deny(box);
    box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
    await box.fix('--wrap', '--shared', '--yes');
    expect(box.json('.mcp.json').mcpServers.hub).toEqual(box.direct());
  });

  test('holds in another project of the client’s, and the other servers are wrapped all the same', async () => {
    const box = setUp();
    const other = entryOf([...box.server, '-v']);
    deny(box, '~/bank/.claude/settings.json');
    const projects = { [box.path('~/bank')]: { hasTrustDialogAccepted: true } };
    box.claude({ mcpServers: { hub: box.direct(), other }, projects });
    expect(await box.fix('--wrap', '--yes')).toContain('Claude Code in ~/bank would have hub in a form');
    expect([box.user(), innerOf(box.json('~/.claude.json').mcpServers.other)]).toEqual([
      box.direct(),
      [...box.server, '-v'],
    ]);
  });

  test('that allows only the bare command lets --unwrap bring the server back', async () => {
    const box = setUp();
    box.claude({ user: box.wrapped() });
    box.write('~/.claude/settings.json', { allowedMcpServers: [{ serverCommand: box.server }] });
    await box.fix('--unwrap', '--yes');
    expect(box.user()).toEqual(box.direct());
  });
});

test('a shared entry that no shell can start is not wrapped while the client could not find mcptether', async () => {
  const box = setUp();
  box.claude({ approved: ['hub'] });
  box.write('.mcp.json', { mcpServers: { hub: box.direct({ env: { 'log-level': 'all' } }) } });
  rmSync(box.onPath);
  const { stdout } = await box.mcptether(['fix', '--wrap', '--shared', '--yes'], { env: { PATH: box.home } });
  expect(stdout).toContain('would not find mcptether');
  expect(box.json('.mcp.json').mcpServers.hub.args).toEqual(box.direct().args);
});

test.each([
  [
    'cannot start',
    () => entryOf(['/gone/python', 'server.py'], { env: { TOKEN: 'plum' } }),
    'would not find /gone/python',
  ],
  ['starts another command without the token', (box) => entryOf([...box.server, '-v']), 'without TOKEN'],
  ['lacks its token', (box) => box.direct({ env: { DEBUG: '1' } }), 'without TOKEN'],
])('an ignored entry that %s does not take over from one that works', async (_, stale, reason) => {
  const box = setUp();
  box.claude({ user: box.direct({ env: { TOKEN: 'plum' } }) });
  box.write('.claude/settings.local.json', { mcpServers: { hub: stale(box) } });
  expect(await box.fix('--yes')).toContain(reason);
  expect(box.local()).toBeUndefined();
});

test.each([
  [{ excludeTools: ['store'] }, 'the tool store'],
  [{ includeTools: ['search'] }, 'tools of hub'],
])('a hidden entry’s %j is not carried to the one that runs', async (filter, lost) => {
  const box = setUp();
  box.write('~/.gemini/trustedFolders.json', { [box.project]: 'TRUST_FOLDER' });
  box.write('~/.gemini/settings.json', { mcpServers: { hub: box.direct(filter) } });
  box.write('.gemini/settings.json', { mcpServers: { hub: box.direct() } });
  expect(await box.fix('hub', '--keep', 'project', '--shared', '--yes')).toContain(`would lose ${lost}`);
  expect(box.json('.gemini/settings.json').mcpServers.hub).toEqual(box.direct());
});

test('the screen’s repair is held to the same rule', async () => {
  const box = setUp();
  box.claude({ user: box.wrapped(), approved: ['hub'] });
  box.write('~/.copilot/config.json', { trustedFolders: [box.project] });
  box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
  const readInput = box.readInput('supervisor-bypassed');
  const serverIds = (await readInput()).servers.map(({ id }) => id);
  const proposal = await proposeRepairs(readInput, box.host, INSTALLATION, { serverIds, asked: 'monitor' });
  expect(proposal.choices.map(({ label }) => label)).toEqual(['Apply', 'Keep only the project entry…']);
});

describe('"Repaired"', () => {
  test('is not printed while the agent is still without the server', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    await kill(await startAgent(box).connect('hub', box.direct()));
    await expect.poll(() => box.problems()).toContain('disconnected');
    const output = await box.fix('--yes');
    expect(output).toMatch(/Changed, with more to do .*Still found hub: .*\/mcp reconnect hub/);
    expect([output.includes('Repaired'), innerOf(box.user())]).toEqual([false, box.server]);
  });

  test('is not printed when the entry that was kept is a loop that cannot be replaced', async () => {
    const box = setUp();
    box.claude({ user: box.direct(), local: loopOf(`cd /; while true; do ${box.server.join(' ')}; done`) });
    const output = await box.fix('hub', '--keep', 'local', '--wrap', '--yes');
    expect([output.includes('Repaired'), /Still found.*shell loop/.test(output)]).toEqual([false, true]);
  });
});

test('in a large file, a server whose edit cannot be written does not hold up the others', async () => {
  const box = setUp();
  const entry = JSON.stringify(box.direct());
  const history = JSON.stringify('x'.repeat(100_000));
  box.write(
    '~/.claude.json',
    `{"history":${history},"mcpServers":{},"servers":{"a":${entry},"a":${entry},"hub":${entry}}}`,
  );
  const proposal = await proposeRepairs(box.readInput('ignored-location'), box.host, INSTALLATION, { asked: 'yes' });
  expect(textOf(proposal)).toMatch(/a: .*written twice/);
  await proposal.choices[0].run();
  expect(box.json('~/.claude.json').mcpServers).toEqual({ hub: box.direct() });
});

test('undo with --project, --server or --client takes back only a repair that lies within them', async () => {
  const box = setUp();
  const original = box.read(box.claude({ mcpServers: { hub: box.direct(), db: entryOf([...box.server, 'db']) } }));
  mkdirSync(box.path('~/other'));
  await box.fix('--wrap', '--yes');
  const repaired = box.read('~/.claude.json');
  for (const flags of [
    ['--project', '../other', '--server', 'nosuch'],
    ['--project', '../other'],
    ['--server', 'hub'],
    ['--client', 'cursor'],
  ]) {
    const { code, stdout } = await box.mcptether(['undo', '--yes', ...flags]);
    expect([code, box.read('~/.claude.json')], stdout).toEqual([2, repaired]);
  }
  await box.succeed([
    'undo',
    '--yes',
    '--project',
    '.',
    '--server',
    'hub',
    '--server',
    'db',
    '--client',
    'claude-code',
  ]);
  expect(box.read('~/.claude.json')).toBe(original);
});
