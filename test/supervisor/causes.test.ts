// What a real wrapper tells the model and its journal about a failure.
import { expect, test } from 'vitest';
import { scripted } from '../probe/servers.js';
import { scratch } from '../support/scratch.js';
import { connectWrapped, journalEvents, startWrapped } from './support/client.js';
import { world } from './support/world.js';

/** A wrapped server whose tool `run` evaluates its argument. */
async function wrapped(box, code = '', flags = []) {
  const { command, args } = scripted(
    box,
    `${code}; answers.ping = () => ({});
     answers['tools/call'] = ({ arguments: { step } }) => ({ content: [{ type: 'text', text: String(steps[step]?.()) }] });`,
  );
  const client = await connectWrapped(box, { command: [command, ...args], flags });
  return (step) => client.call('run', { step });
}

test.each([
  ['a segfault', "process.kill(process.pid, 'SIGSEGV')", /crashed with SIGSEGV: \(nothing on stderr at the time/],
  ['a silent exit', 'process.exit(1)', /crashed with code 1: \(nothing on stderr at the time/],
  [
    'a watchdog',
    "{ console.error('memory watchdog: RSS over limit'); process.exit(1) }",
    /\(crashed with code 1: memory watchdog: RSS over limit\)/,
  ],
])('a 401 that the server survived is not blamed for %s', async (_, end, told) => {
  const run = await wrapped(
    scratch(),
    `const steps = [() => console.error('Error: HTTP 401, see https://example.com/help'), () => ${end}]`,
  );
  for (const step of [0, 2, 2, 2, 2]) await run(step);
  expect(await run(1)).toMatch(told);
});

test('a CRLF #! line is named to the client', async () => {
  const box = scratch();
  const client = startWrapped(box, { command: [box.write('hub', '#!/bin/sh\r\n', 0o755)] });
  void client.greet();
  await expect
    .poll(() => journalEvents(box))
    .toContainEqual(expect.objectContaining({ remedy: expect.stringContaining('CRLF') }));
});

test.runIf(process.platform === 'linux')("a tool's child that inherits stdin is named", async () => {
  const box = scratch();
  const steps =
    "const steps = [() => require('child_process').spawnSync('cat', { stdio: ['inherit', 'ignore', 'ignore'] })]";
  const run = await wrapped(box, steps, ['--call-timeout', '1s']);
  expect(await run(0)).toMatch(/its child cat \(process \d+\) inherited its stdin/);
});

test("an empty cursor ends a legacy server's list", () => {
  const w = world().legacy();
  let listing;
  w.session.listTools(1000, (result) => (listing = result));
  const { id } = JSON.parse(w.server.takeLines()[0]);
  w.server.send({ id, result: { tools: [{ name: 'a' }], nextCursor: '' } });
  expect(listing).toMatchObject({ kind: 'listed', tools: [{ name: 'a' }] });
});
