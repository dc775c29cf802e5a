import { once } from 'node:events';
import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { fallbackShell } from '../../src/files/fallback-shell.js';
import { launcherOf } from '../../src/repair/launcher.js';
import { CLI } from '../support/scratch.js';
import { handshake } from './support/handshake.js';
import { entryOf, innerOf, NODE, setUp } from './support/set-up.js';

describe('a healthy server', () => {
  test('is wrapped only with --wrap and --yes, once, and --unwrap gives the bytes back', async () => {
    const box = setUp();
    box.claude({ user: box.direct({ env: { TOKEN: '${TOKEN:-none}' } }) });
    const original = box.read('~/.claude.json');
    expect(await box.fix('--yes')).toContain('Nothing to repair');
    expect(await box.fix('hub', '--yes')).toContain('Add --wrap');
    expect(await box.fix('--wrap')).toMatch(/\+ .*"wrap"/);
    expect(box.read('~/.claude.json')).toBe(original);

    expect(await box.fix('--wrap', '--yes')).toContain('/mcp reconnect hub');
    expect(innerOf(box.user())).toEqual(box.server);
    expect(box.user()).toEqual({
      command: expect.any(String),
      args: expect.any(Array),
      env: { TOKEN: '${TOKEN:-none}' },
    });
    expect(await box.fix('--wrap', '--yes')).toContain('Nothing to repair');

    await box.fix('--unwrap', '--yes');
    expect(box.read('~/.claude.json')).toBe(original);
  });

  test('is wrapped although the only live agent is told to load no registered server', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    const agent = box.write('~/bin/claude', 'console.log(); setInterval(() => {}, 1000);');
    await once(box.start(NODE, [agent, '--strict-mcp-config']).stdout, 'data');
    expect((await box.check('--no-probe')).servers[0].registrations[0].state).toBe('disabled');
    await box.fix('hub', '--wrap', '--yes');
    expect(innerOf(box.user())).toEqual(box.server);
  });

  test('is wrapped under --production, where having no supervisor is an error', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    await box.fix('--production', '--yes');
    expect(await box.problems('--production')).toEqual([]);
  });

  test('in a shared file needs --shared, gets a portable command, and still awaits approval', async () => {
    const box = setUp();
    box.claude();
    box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
    expect(await box.fix('--wrap', '--yes')).toContain('Add --shared');
    expect(box.json('.mcp.json').mcpServers.hub).toEqual(box.direct());

    expect(await box.fix('--wrap', '--shared', '--yes')).toContain('teammate without mcptether');
    expect(box.json('.mcp.json').mcpServers.hub).toEqual(
      entryOf([...fallbackShell('shared'), 'mcptether', 'wrap', '--name', 'hub', '--', ...box.server]),
    );
    expect((await box.check('--no-probe')).servers[0].registrations[0].state).toBe('unapproved');
  });
});

describe('a restart loop', () => {
  test('is replaced where its command is certain', async () => {
    const box = setUp();
    box.claude({ user: entryOf(['sh', '-c', `while true; do ${box.server.join(' ')}; sleep 1; done`]) });
    await box.fix('--yes');
    expect(innerOf(box.user())).toEqual(box.server);
    expect(await box.problems()).toEqual([]);
  });

  test('is explained where it is not', async () => {
    const box = setUp();
    const user = entryOf(['sh', '-c', `cd /; while true; do ${box.server.join(' ')}; done`]);
    box.claude({ user });
    expect(await box.fix('--yes')).toContain('exec mcptether wrap --name hub -- COMMAND');
    expect(box.user()).toEqual(user);
  });
});

describe('the wrapped entry starts', () => {
  test('with a minimal PATH, after the npx cache that made it has gone', async () => {
    const box = setUp();
    box.claude({ user: box.direct() });
    const cache = box.path('~/.npm/_npx/1f/node_modules/mcptether/dist');
    cpSync(dirname(CLI), cache, { recursive: true });
    await once(
      box.start(NODE, [`${cache}/cli.js`, 'fix', '--wrap', '--yes', '--no-probe'], { stdio: 'ignore' }),
      'close',
    );
    rmSync(box.path('~/.npm'), { recursive: true });
    expect(innerOf(box.user())).toEqual(box.server);
    expect(await handshake(box, box.user())).toBe('hub');
  });

  test('under a desktop client whose PATH lacks the server’s own command', async () => {
    const box = setUp();
    const serve = box.write('~/tools/serve', `#!/bin/sh\nexec ${box.server.join(' ')}\n`, 0o755);
    const folder = process.platform === 'darwin' ? 'Library/Application Support' : '.config';
    const file = box.write(`~/${folder}/Claude/claude_desktop_config.json`, {
      mcpServers: { hub: { command: 'serve' } },
    });
    await box.succeed(['fix', '--wrap', '--yes', '--no-probe'], { env: { PATH: `${dirname(serve)}:${box.env.PATH}` } });
    expect(await handshake(box, box.json(file).mcpServers.hub)).toBe('hub');
  });

  test('again once a wrapper path that has gone is repointed, with its flags kept', async () => {
    const box = setUp();
    const flags = ['wrap', '--name', 'hub', '--hang-timeout', '9', '--'];
    box.claude({ user: entryOf(['/gone/bin/node', '/gone/mcptether/cli.js', ...flags, ...box.server]) });
    await box.fix('--yes');
    expect(box.user().args.slice(4)).toEqual([...flags, ...box.server]);
    expect(await handshake(box, box.user())).toBe('hub');
  });

  test('from an installation that lasts, which is used where it is', () => {
    const cli = '/usr/local/lib/node_modules/mcptether/dist/cli.js';
    expect(launcherOf({ node: NODE, cli }, setUp().host)).toEqual({
      words: [expect.stringMatching(/^\/.*node$/), cli],
    });
  });

  test('with a Node that lasts, when the one in use is in a cache', () => {
    const box = setUp();
    const node = box.write('~/.npm/_npx/2a/node_modules/node/bin/node', '', 0o755);
    symlinkSync(NODE, box.path('~/node'));
    const host = { ...box.host, env: { PATH: `${dirname(node)}:${box.home}:${dirname(NODE)}` } };
    expect(launcherOf({ node, cli: '/opt/mcptether/cli.js' }, host).words[0]).toBe(NODE);
  });
});

test('wrapping that a serverCommand policy would block is refused', async () => {
  const box = setUp();
  box.claude({ user: box.direct() });
  box.write('~/.claude/settings.json', { allowedMcpServers: [{ serverCommand: box.server }] });
  expect(await box.fix('--wrap')).toMatch(/serverCommand.*settings\.json.*would block/);
  expect(await box.fix('--wrap', '--yes')).toMatch(/serverCommand.*would block/);
  expect(box.user()).toEqual(box.direct());
});
