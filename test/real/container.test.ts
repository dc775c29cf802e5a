// The Dockerfile and the entrypoint of docs/guides/fleet.md.
// With no container engine, a scratch folder stands in for the image.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI, ROOT, scratch } from '../support/scratch.js';
import { freePort } from '../support/set-up.js';
import { PYTHON } from './support/claude.js';
import { recipe, shell } from './support/recipes.js';

const HUB = 'from mcp.server.fastmcp import FastMCP\nmcp = FastMCP("hub")\n@mcp.tool()\ndef search(): ...\nmcp.run()\n';

/** Packs a copy of the built program: in the checkout, `npm pack` would build it again under the other tests. */
function pack(box) {
  const { scripts: _, ...manifest } = JSON.parse(box.read(join(ROOT, 'package.json')));
  const cwd = dirname(box.write('~/package/package.json', manifest));
  cpSync(dirname(CLI), join(cwd, 'dist'), { recursive: true });
  const name = execFileSync('npm', ['pack', '--silent'], { cwd, env: box.env, encoding: 'utf8' }).trim();
  renameSync(join(cwd, name), box.path('mcptether.tgz'));
}

/** Follows the Dockerfile, with the project as its context. Returns a shell line for its entrypoint, and its PATH. */
async function buildImage(box) {
  const root = join(box.base, 'image');
  const [bin, system] = [join(root, 'usr/local/bin'), join(root, 'bin')];
  const env = { PATH: `${bin}:${system}` };
  const run = async (script, using = env) => expect([script, await shell(box, script, using)]).toEqual([script, 0]);
  const steps = {
    async FROM() {
      for (const folder of [bin, system]) mkdirSync(folder, { recursive: true });
      for (const name of readdirSync('/bin').filter((one) => !/^(?:node|np[mx]|python|pip)/.test(one)))
        symlinkSync(join('/bin', name), join(system, name));
      box.write(join(bin, 'python3'), `#!/bin/sh\nexec "${PYTHON}" "$@"\n`, 0o755);
      // The tests have no network, so pip only confirms that the SDK is installed.
      box.write(join(bin, 'pip'), `#!/bin/sh\nPIP_NO_INDEX=1 PIP_NO_DEPS=1 exec "${PYTHON}" -m pip "$@"\n`, 0o755);
      await run('! command -v node');
    },
    COPY: (words) =>
      cpSync(words[0].startsWith('--from=node') ? process.execPath : box.path(words[0]), words.at(-1), {
        recursive: true,
      }),
    ADD: ([archive, folder]) => run(`mkdir -p ${folder} && tar -xzf ${archive} -C ${folder}`, box.env),
    WORKDIR: ([folder]) => mkdirSync(folder),
    RUN: (words) => run(words.join(' ')),
  };
  const lines = recipe('ENTRYPOINT')
    .replace(/(?<=[ "])\//g, `${root}/`)
    .trim()
    .split('\n');
  for (const [step, ...words] of lines.slice(0, -1).map((line) => line.split(' '))) await steps[step](words);
  const app = join(root, 'app');
  return { app, env, entrypoint: `cd ${app}; exec ${JSON.parse(lines.at(-1).replace('ENTRYPOINT', '')).join(' ')}` };
}

test('in a Python-only image with a fresh home, the entrypoint wraps the servers or stops', async () => {
  const box = scratch();
  const address = `127.0.0.1:${await freePort()}`;
  const config = { mcpServers: { hub: { command: 'python3', args: ['hub.py'] } } };
  box.write('entrypoint.sh', recipe('exec "$@"').replace('0.0.0.0:9464', address));
  box.write('hub.py', HUB);
  box.write('requirements.txt', 'mcp\n');
  pack(box);
  const { app, env, entrypoint } = await buildImage(box);
  const [configFile, agentFile] = [join(app, '.mcp.json'), join(app, 'agent')];

  for (const broken of [`${JSON.stringify(config)},`, { mcpServers: {} }]) {
    box.write(configFile, broken);
    expect(await shell(box, `${entrypoint} touch agent`, env)).not.toBe(0);
    expect(existsSync(agentFile)).toBe(false);
  }

  box.write(configFile, config);
  const { pid } = box.start('/bin/sh', ['-c', `${entrypoint} sh -c 'echo $$ > agent; exec sleep 300'`], {
    env,
    stdio: 'ignore',
  });
  await expect.poll(async () => (await fetch(`http://${address}/healthz`)).status).toBe(200);
  expect(Number(box.read(agentFile))).toBe(pid);
  expect(JSON.parse(box.read(configFile)).mcpServers.hub).toEqual({
    command: '/bin/sh',
    args: ['-c', expect.any(String), 'mcptether', 'wrap', '--name', 'hub', '--', 'python3', 'hub.py'],
  });
});
