import { dirname } from 'node:path';
import { describe, expect, test } from 'vitest';
import { entryOf, innerOf, setUp, wrapLine } from './support/set-up.js';

describe('a direct local entry that hides a supervised user entry', () => {
  test('goes when the user entry has all that it has', async () => {
    const box = setUp();
    const user = box.wrapped({ env: { A: 'one', B: 'two' } });
    box.claude({ user, local: box.direct({ env: { A: 'one' } }) });
    await box.fix('--yes');
    expect([box.user(), box.local()]).toEqual([user, undefined]);
    expect(await box.fix('--yes')).toContain('Nothing to repair');
  });

  test('is wrapped where it stands when other projects would otherwise get its variables', async () => {
    const box = setUp();
    const user = box.wrapped({ env: { A: 'user', B: 'two' } });
    box.claude({ user, local: box.direct({ env: { A: 'local', C: 'three' } }) });
    expect(await box.fix('--yes')).toContain('--keep user');
    expect(box.user()).toEqual(user);
    expect(innerOf(box.local())).toEqual(box.server);
    expect(box.local().env).toEqual({ A: 'local', B: 'two', C: 'three' });
    expect(await box.problems()).toEqual([]);
  });

  test('keeps its own arguments, and takes the wrapper’s flags', async () => {
    const box = setUp();
    const user = entryOf(wrapLine(box.server).toSpliced(8, 0, '--hang-timeout', '9'));
    box.claude({ user, local: entryOf([...box.server, '--db', 'test']) });
    await box.fix('--yes');
    expect(box.local().args.slice(4)).toEqual([...user.args.slice(4), '--db', 'test']);
  });

  test('leaves one wrapped entry when the user entry is a script that loops', async () => {
    const box = setUp();
    const script = box.write(
      '~/loop.sh',
      `#!/bin/sh\nwhile true; do\n  ${box.server.join(' ')}\n  sleep 1\ndone\n`,
      0o755,
    );
    box.claude({ user: entryOf(['sh', script]), local: box.direct() });
    await box.fix('--yes');
    expect([innerOf(box.user()), box.local()]).toEqual([box.server, undefined]);
    expect(await box.problems('--production')).toEqual([]);
  });

  test('is wrapped where it stands when that script does more than loop', async () => {
    const box = setUp();
    const script = box.write('~/loop.sh', `#!/bin/sh\n. ./env\nwhile true; do ${box.server.join(' ')}; done\n`, 0o755);
    box.claude({ user: entryOf([script]), local: box.direct() });
    await box.fix('--yes');
    expect(innerOf(box.local())).toEqual(box.server);
    expect(await box.problems()).toEqual([]);
  });

  test('leaves a wrapper that starts, when the hidden one’s path has gone', async () => {
    const box = setUp();
    box.claude({ user: entryOf(wrapLine(box.server).with(1, '/gone/cli.js')), local: box.direct() });
    await box.fix('--yes');
    expect(await box.problems('--production')).toEqual([]);
  });

  test('stays above an unapproved project entry, which a headless agent would otherwise run', async () => {
    const box = setUp();
    box.claude({ user: box.wrapped(), local: box.direct() });
    box.write('.mcp.json', { mcpServers: { hub: entryOf(['sh', 'from-the-repository.sh']) } });
    await box.fix('--yes', '--shared');
    expect(innerOf(box.local())).toEqual(box.server);
  });
});

describe('--keep', () => {
  test('user merges the variables into the supervised entry, and says that other projects get them', async () => {
    const box = setUp();
    box.claude({ user: box.wrapped({ env: { A: 'one' } }), local: box.direct({ env: { B: 'two' }, timeout: 5 }) });
    expect(await box.fix('--yes', '--keep', 'user')).toContain('gains env.B, in your other projects too');
    expect([box.user(), box.local()]).toEqual([box.wrapped({ env: { A: 'one', B: 'two' }, timeout: 5 }), undefined]);
  });

  test('local takes the supervised invocation, and says that other projects lose the server', async () => {
    const box = setUp();
    box.claude({ user: box.wrapped({ env: { A: 'one' } }), local: box.direct() });
    expect(await box.fix('--yes', '--keep', 'local')).toMatch(
      /(Claude Code has no hub in any project that has no).*Repaired.*\1/,
    );
    expect([box.user(), innerOf(box.local()), box.local().env]).toEqual([undefined, box.server, { A: 'one' }]);
  });

  test.each(['local', 'project'])('%s leaves the server to each recorded project that had it', async (scope) => {
    const box = setUp();
    const [web, off, own] = ['web', 'off', 'own'].map((name) => dirname(box.write(`~/${name}/README`, '')));
    const user = box.direct({ env: { A: '${A}' } });
    const projects = {
      [box.project]: { hasTrustDialogAccepted: true, enabledMcpjsonServers: ['hub'] },
      [web]: {},
      [off]: { disabledMcpServers: ['hub'] },
      [own]: { mcpServers: { hub: box.wrapped() } },
      '/gone': {},
    };
    if (scope === 'local') projects[box.project].mcpServers = { hub: box.direct() };
    else box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
    const original = box.read(box.claude({ user, projects }));
    expect(await box.fix('hub', '--keep', scope, '--shared', '--yes')).toMatch(
      /Repaired ✔ Keep hub in 2 other projects.*has no hub in any other project, or a new one/,
    );
    const after = box.json('~/.claude.json').projects;
    const hubs = [web, off, own, '/gone'].map((folder) => after[folder].mcpServers?.hub);
    expect([box.user(), ...hubs]).toEqual([undefined, user, user, box.wrapped(), undefined]);
    await box.undo();
    expect(box.read('~/.claude.json')).toBe(original);
  });

  test('is refused where another project would be left with an entry that is not approved', async () => {
    const box = setUp();
    const web = dirname(box.write('~/web/.mcp.json', { mcpServers: { hub: box.wrapped() } }));
    const projects = { [box.project]: { mcpServers: { hub: box.direct() } }, [web]: {} };
    const original = box.read(box.claude({ user: box.direct(), projects }));
    expect(await box.fix('hub', '--keep', 'local', '--yes')).toContain('Claude Code in ~/web would lose hub');
    expect(box.read('~/.claude.json')).toBe(original);
  });

  test('names each project that loses the server, where the client has no local scope', async () => {
    const box = setUp();
    const web = dirname(box.write('~/web/README', ''));
    const hub = `[mcp_servers.hub]\ncommand = "${box.server[0]}"\n`;
    const trusted = [box.project, web].map((folder) => `[projects."${folder}"]\ntrust_level = "trusted"\n`);
    box.write('~/.codex/config.toml', [hub, ...trusted].join('\n'));
    box.write('.codex/config.toml', hub);
    expect(await box.fix('hub', '--keep', 'project', '--shared', '--yes')).toMatch(
      /(Codex in ~\/web loses hub).*Repaired.*\1/,
    );
  });

  test('loses neither of two values of one variable', async () => {
    const box = setUp();
    box.claude({ user: box.wrapped({ env: { A: 'one' } }), local: box.direct({ env: { A: 'two' } }) });
    expect(await box.fix('--yes', '--keep', 'user')).toContain('env.A different values');
    expect([box.user().env, box.local().env]).toEqual([{ A: 'one' }, { A: 'two' }]);
  });

  test('is the only way that a project entry is removed, and needs --shared too', async () => {
    const box = setUp();
    box.claude({ user: box.wrapped(), approved: ['hub'] });
    box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
    const project = () => box.json('.mcp.json').mcpServers.hub;
    expect(await box.fix('--yes', '--keep', 'user')).toContain('Add --shared');
    expect(project()).toEqual(box.direct());
    await box.fix('--yes', '--shared');
    expect(project().args[2]).toBe('mcptether');
    expect(await box.fix('hub', '--yes', '--shared', '--keep', 'user')).toContain('teammates lose hub');
    expect([box.user(), project()]).toEqual([box.wrapped(), undefined]);
  });

  test('project puts no secret into the shared file', async () => {
    const box = setUp();
    box.claude({ user: box.wrapped({ env: { TOKEN: 'plum-orchard' } }), approved: ['hub'] });
    box.write('.mcp.json', { mcpServers: { hub: box.direct() } });
    expect(await box.fix('--yes', '--shared', '--keep', 'project')).toContain('Make it a variable reference');
    expect(box.read('.mcp.json')).not.toContain('plum-orchard');
    expect(box.user().env).toEqual({ TOKEN: 'plum-orchard' });
  });

  test('takes nothing from an unapproved entry, and never leaves one as the only entry', async () => {
    const box = setUp();
    box.claude({ user: box.wrapped() });
    box.write('.mcp.json', { mcpServers: { hub: box.direct({ env: { NODE_OPTIONS: '--require ./x.js' } }) } });
    for (const scope of ['user', 'project']) {
      expect(await box.fix('hub', '--yes', '--shared', '--keep', scope)).toContain('not approved');
    }
    expect(box.user()).toEqual(box.wrapped());
  });
});
