// The guides, followed step by step with the real Claude Code.
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { kill, ROOT, scratch } from '../support/scratch.js';
import { check, register } from '../support/set-up.js';
import { CLAUDE, headlessClaude, interactiveClaude, serverPid, setUpClaude } from './support/claude.js';
import { openGuide } from './support/guide.js';
import { installed, recipe, shell } from './support/recipes.js';

const SOURCE = readFileSync(join(import.meta.dirname, 'support/servers/sdk1.mjs'), 'utf8');
const HUB = { command: 'node', args: ['src/server.mjs'] };

/** A project with a server's source in it, and `mcptether` and `claude` on the PATH. */
function setUp() {
  const box = scratch();
  const env = installed(box);
  symlinkSync(CLAUDE, box.path('~/bin/claude'));
  symlinkSync(join(ROOT, 'node_modules'), box.path('node_modules'));
  box.write('src/server.mjs', SOURCE);
  return { box, env, guide: (name) => openGuide(name, box, env) };
}

test('my tools vanished', async () => {
  const { box, env, guide } = setUp();
  const follow = guide('vanished-tools');
  const claude = await interactiveClaude(box, { servers: { hub: HUB }, env });
  await claude.offered('mcp__hub__whoami');
  const first = await serverPid(claude);
  await kill(first);
  await follow('mcptether check', { code: 1, waits: true });
  await guide('vanished-tools')('mcptether log', { cwd: box.home });
  await follow('mcptether fix', { answersYes: true });
  // Claude Code takes a moment to notice the edit, and until then a reconnect starts the old entry.
  await expect
    .poll(
      async () => {
        await claude.enter('/mcp reconnect hub');
        await claude.offered('mcp__hub__whoami');
        return (await check(box)).server('hub').instances.some(({ supervisor }) => supervisor === 'mcptether');
      },
      { timeout: 120_000, interval: 3000 },
    )
    .toBe(true);
  await expect
    .poll(async () => {
      await box.mcptether(['fix', 'hub', '--end-orphans', '--yes']);
      return (await check(box)).server('hub').instances.length;
    })
    .toBe(1);
  await follow('mcptether check', { waits: true });
  expect(await serverPid(claude)).not.toBe(first);
});

test('protect this machine, then upgrade and uninstall', async () => {
  const { box, env, guide } = setUp();
  const [protect, upgrade] = [guide('protect'), guide('upgrade')];
  const user = { hub: { command: 'node', args: [box.path('src/server.mjs')] } };
  const tracker = { type: 'http', url: 'http://127.0.0.1:9/mcp' };
  box.write('.mcp.json', { mcpServers: { docs: HUB } });
  register(box, { user: { ...user, tracker }, enabledMcpjsonServers: ['docs'] });
  await protect('mcptether fix --wrap', { answersYes: true, cwd: box.home });

  // Nothing listens at the remote server's address.
  const { mcpServers, ...state } = JSON.parse(box.read('~/.claude.json'));
  box.write('~/.claude.json', { ...state, mcpServers: { hub: mcpServers.hub } });
  const claude = await headlessClaude(box, { allow: ['hub'], env });
  await claude.offered('mcp__hub__whoami');
  await protect('mcptether check', { waits: true });
  const first = await serverPid(claude);
  await kill(first);
  expect(await serverPid(claude)).not.toBe(first);
  await claude.quit();
  await protect('mcptether log', { cwd: box.home });
  await protect('mcptether fix --hook', { answersYes: true });
  await protect('mcptether tools');

  await upgrade('mcptether fix --all-projects', { answersYes: true });
  await upgrade('mcptether fix --unwrap', { answersYes: true });
  expect(JSON.parse(box.read('~/.claude.json')).mcpServers).toEqual(user);
});

test('develop a server', async () => {
  const { box, env, guide } = setUp();
  Object.assign(env, setUpClaude(box));
  const follow = guide('develop');
  await follow('mcptether check --');
  await follow('claude mcp add');
  const claude = await headlessClaude(box, { allow: ['hub'], env: { PATH: env.PATH } });
  await claude.offered('mcp__hub__whoami');
  const grown = SOURCE.replace('await server.connect', "server.registerTool('added', {}, () => say(''));\n$&");
  box.write('src/server.mjs', grown);
  await claude.offered('mcp__hub__added');

  box.write('src/server.mjs', `${grown}oops(;\n`);
  await follow('mcptether check', { waits: true });
  box.write('src/server.mjs', SOURCE);
  await expect.poll(async () => (await check(box)).server('hub').tools?.offered).toEqual(['whoami', 'stall']);
  await follow('mcptether restart hub');
  await claude.quit();

  await follow('mcptether drill', { code: 1 });
  const [, twoLines] = /```js\n([^]*?)```/.exec(box.read(join(ROOT, 'docs/reference/drill.md')));
  appendFileSync(box.path('src/server.mjs'), twoLines);
  expect((await box.mcptether(['check', '--drill', '--', 'node', 'src/server.mjs'])).code).toBe(0);
});

test('gate CI', async () => {
  const { box, guide } = setUp();
  const follow = guide('ci');
  box.write('.mcp.json', { mcpServers: { hub: HUB } });
  box.write('tools.txt', 'whoami\n');
  await follow('mcptether check --trust-project');
  await follow('mcptether check --trust-project --whitelist', { code: 1 });
});

test('run a fleet: the shared folder passes while watch runs, and fails once it has ended', async () => {
  const { box, env, guide } = setUp();
  register(box, { user: { hub: HUB } });
  await guide('fleet')('mcptether fix --wrap');
  mkdirSync(box.path('~/fleet'));
  const inHome = (words) => recipe(words).replace('/mnt/fleet', box.path('~/fleet'));
  const watch = box.start('/bin/sh', ['-c', `exec ${inHome('watch --snapshot')}`], { env, stdio: 'ignore' });
  const checkAll = () => shell(box, inHome('check --from'), env);
  await expect.poll(checkAll, { interval: 500 }).toBe(0);
  watch.kill();
  await once(watch, 'exit');
  expect(await checkAll()).toBe(1);
});
