import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { keyMarker, madeUp } from '../model/made-up.js';
import { startAgent } from '../support/agent.js';
import { scratch } from '../support/scratch.js';
import { check, direct, offerTools, register, SERVER, watching } from '../support/set-up.js';

const { base64, hex, letters, mixed } = madeUp(3);

function storedText(box) {
  return readdirSync(box.path('~/.local/state/mcptether'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath ?? entry.path, entry.name), 'utf8'))
    .join('\n');
}

test('no secret in arguments or stderr reaches a report, a diff or a stored probe', async () => {
  const box = scratch();
  const secrets = { flag: mixed(30), bare: hex(32), assigned: 'plumtree', token: `hf_${letters(34)}`, key: 'Pear0A==' };
  const key = [keyMarker('BEGIN'), base64(64), secrets.key, keyMarker('END')].join('\n');
  const said = `${key}\nAPI_KEY = "${secrets.assigned}"\nError: ${secrets.token} refused for `;
  const script = box.write(
    'fail.mjs',
    `console.error(${JSON.stringify(said)} + process.argv.at(-1)); process.exit(1);`,
  );
  const args = [script, '--seat', secrets.flag, secrets.bare];
  register(box, { user: { hub: { command: process.execPath, args } } });

  const found = await check(box);
  expect(found.server('hub').probe.stderr.slice(-2)).toEqual(['API_KEY = •••', 'Error: ••• refused for •••']);
  expect(found.server('hub').registrations[0].invocation).toContain(`${script} --seat ••• •••`);
  const outputs = [found.stdout, storedText(box)];
  for (const command of [['check'], ['fix', '--wrap'], ['drill', 'hub'], ['wrap', secrets.flag]]) {
    const { stdout, stderr } = await box.mcptether(command);
    outputs.push(stdout + stderr);
  }
  for (const output of outputs) {
    expect(output).toContain('•••');
    for (const secret of Object.values(secrets)) expect(output).not.toContain(secret);
  }
});

test("a secret in a tool's name is neither shown nor stored", async () => {
  const box = scratch();
  const secret = mixed(24);
  const env = { TOOLS_FILE: offerTools(box, `ask_${secret}`) };
  register(box, { user: { hub: { command: process.execPath, args: [SERVER, secret], env } } });
  const { stdout } = await check(box);
  expect(stdout).toContain('ask_•••');
  expect(stdout + storedText(box)).not.toContain(secret);
});

test('a secret that has left the config stays masked, with or without an instance that holds it', async () => {
  const box = scratch();
  const entry = (word) => direct('hub', { WORD: word });
  register(box, { user: { hub: entry('plumtree'), idle: direct('idle', { WORD: 'peartree' }) } });
  const agent = startAgent(box);
  await agent.connect('hub', entry('plumtree'));
  const live = await watching(box, { probing: 'never' });
  register(box, { user: { hub: entry('appletree'), idle: direct('idle') } });
  await live.pass(0);
  await expect.poll(() => live.server('idle').registrations[0].env).toEqual([]);

  agent.log('hub', 'Server stderr: plumtree was refused', 'error');
  agent.log('idle', 'Connection failed: peartree was refused', 'error');
  await live.pass(0);
  await expect.poll(() => live.server('hub').instances[0].stderr).toEqual(['••• was refused']);
  await expect.poll(() => live.events('connect-failed')[0]?.message).toContain('••• was refused');
  expect(JSON.stringify(live.monitor.snapshot())).not.toMatch(/plumtree|peartree/);
});
