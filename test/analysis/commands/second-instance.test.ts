import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { secondInstanceRisk } from '../../../src/analysis/commands/second-instance.js';
import { scratch } from '../../support/scratch.js';
import { launchOf } from '../../probe/servers.js';

function machine() {
  const box = scratch();
  const installed = (folder, name) =>
    box.write(`${folder}/node_modules/${name}/package.json`, { name, version: '1.2.3' });
  box.write('~/prefix/bin/npx', '#!/usr/bin/env node\n', 0o755);
  installed('.', '@acme/local');
  installed('~/prefix/lib', 'global');
  installed('~/.npm/_npx/0a1b', 'cached');
  installed('~/.cache/pnpm/dlx/ab12/pkg', 'pnpm-cached');
  box.write('node_modules/.bin/local-bin', '');
  box.write('~/.local/share/uv/tools/git/lib/python3.12/site-packages/mcp_server_git-2.0.dist-info/METADATA', '');
  box.write('~/.cache/uv/environments-v2/aa/bb/lib/python3.12/site-packages/mcp_time-1.0.dist-info/METADATA', '');
  box.write('~/.cache/pipx/cc/lib/python3.12/site-packages/piped-1.0.dist-info/METADATA', '');
  box.write('start.sh', '#!/bin/sh\n# not docker run\nPACKAGE=fresh\nexec npx -y "$PACKAGE" "$@"\n', 0o755);
  return box;
}

const CONTAINER = 'it runs in a container, which can outlive a probe';

test.each([
  ['node server.js', undefined],
  ['python docker run', undefined],
  ['docker run -i --rm image', CONTAINER],
  ['/usr/bin/env A=1 podman run -i image', CONTAINER],
  ['npx -y mcp-remote@1.0.0 https://example.test', "mcp-remote may open a browser or use up the agent's login"],
  ['npx -y fresh', 'npx would first install fresh'],
  ['npx -y @acme/local /tmp', undefined],
  ['npx local-bin', undefined],
  ['npx global', undefined],
  ['npx --registry https://example.test cached@1.2.3', undefined],
  ['npx cached@2.0.0', 'npx would first install cached@2.0.0'],
  ['npx cached@latest', 'npx would first install cached@latest'],
  ['npx github:acme/server', 'npx would first install github:acme/server'],
  ['npx --package=fresh cached', 'npx would first install fresh'],
  ['npx --no-install fresh', undefined],
  ['npm exec --yes -- fresh', 'npm would first install fresh'],
  ['npm run server', undefined],
  ['bunx @acme/local', undefined],
  ['pnpm dlx pnpm-cached', undefined],
  ['pnpm dlx @acme/local', 'pnpm would first install @acme/local'],
  ['uvx mcp-server-git --repository .', undefined],
  ['uvx --python 3.12 --from mcp-time==1.0 time', undefined],
  ['uvx mcp-server-git@latest', 'uvx would first install mcp-server-git@latest'],
  ['uvx --with extra mcp-time', 'uvx would first install extra'],
  ['uv tool run fresh', 'uv would first install fresh'],
  ['uv run server.py', undefined],
  ['pipx run piped', undefined],
  ['pipx run fresh', 'pipx would first install fresh'],
  ['./start.sh', 'npx would first install fresh'],
])('%s, started directly or by a shell: %s', (line, risk) => {
  const box = machine();
  const [command, ...args] = line.split(' ');
  const env = { PATH: box.path('~/prefix/bin'), TMPDIR: box.base };
  const host = { ...box.host, platform: 'linux' };
  expect(secondInstanceRisk(launchOf(box, command, args, env), host)).toBe(risk);
  expect(secondInstanceRisk(launchOf(box, 'bash', ['-lc', `cd . && while true; do ${line}; done`], env), host)).toBe(
    risk,
  );
});

test('a script that starts itself, or cannot be parsed, ends', () => {
  const box = machine();
  box.write('loop.sh', `#!/bin/sh\necho \${\n${'./loop.sh\n'.repeat(50)}`, 0o755);
  expect(secondInstanceRisk(launchOf(box, './loop.sh'), box.host)).toBeUndefined();
});

test.each([
  ['a variable that doubles', `A=ab\n${'A=$A$A\n'.repeat(60)}`],
  ['a substitution that never ends', `$(cd \${A}${'a'.repeat(3900)}\n`.repeat(5)],
  ['a script that is a named pipe or a device', 'sh pipe\nsh /dev/zero\n./pipe\n'],
])('%s does not hide a later command', (_, lines) => {
  const box = machine();
  execFileSync('mkfifo', ['-m', '755', box.path('pipe')]);
  box.write('run.sh', `#!/bin/sh\n${lines}docker run image`, 0o755);
  expect(secondInstanceRisk(launchOf(box, './run.sh'), box.host)).toContain('container');
});
