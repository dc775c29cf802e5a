// What a server prints reaches the journal, the monitors and the model only after masking, however it arrives.
import { generateKeyPairSync } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test } from 'vitest';
import { diagnose } from '../../src/model/causes/diagnose.js';
import { serverMask } from '../../src/supervisor/privacy.js';
import { deathOfExit } from '../../src/supervisor/session/error-messages.js';
import { StderrRelay } from '../../src/supervisor/stderr-relay.js';
import { StderrTail } from '../../src/supervisor/stderr-tail.js';
import { Wrappers } from '../../src/supervisor/reader/wrappers.js';
import { scratch } from '../support/scratch.js';
import { connectWrapped, FAKE, journalText } from './support/client.js';

const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
// The short last line has no shape of its own, and holds a word that makes it the likeliest evidence of a crash.
const PEM = privateKey.export({ type: 'pkcs8', format: 'pem' }).replace('-----END', 'q7failZx==\n-----END');
const KEY_LINES = PEM.split('\n').slice(1, -2);
const PHRASE = 'walnut harbour violet engine';

/**
 * Everything that is reported about a server that writes these chunks to stderr and exits. The status is read after
 * each chunk.
 */
function told(chunks) {
  const mask = serverMask({ PHRASE }, ['server', '--dbPass', 'tangerine-quilt'], () => []);
  const relay = new StderrRelay(new PassThrough().resume(), mask);
  const run = new StderrTail();
  const shown = new Set();
  for (const chunk of chunks) {
    relay.add(Buffer.from(chunk), undefined, run);
    for (const line of relay.lines()) shown.add(line);
  }
  const exit = { code: 1, stderr: relay.endRun(run) };
  const { description: how, remedy } = deathOfExit(exit, diagnose({ ...exit, phase: 'running' }), mask);
  return [...shown, ...relay.lines(), how, remedy].join('\n');
}

test.each([
  ['at once', [PEM]],
  ['a byte at a time', [...PEM]],
  ['behind a prefix on each line', [PEM.replace(/^(?=.)/gm, '[hub] ')]],
  ['with its start before the lines that are shown', [PEM + 'and so on\n'.repeat(17)]],
  ['with its start before the bytes that are kept', ['. '.repeat(50_000) + `\n${PEM}${'. '.repeat(32_700)}\n`]],
  ['after a huge line', ['. '.repeat(100_000) + PEM]],
  ['without its end', [PEM.slice(0, PEM.indexOf('\n-----END'))]],
])('a private key that arrives %s is masked', (_, chunks) => {
  const text = told([...chunks, '\nthe last words\n']);
  expect(KEY_LINES.filter((line) => text.includes(line))).toEqual([]);
  expect(text).toContain('the last words');
});

test.each([
  ['split across chunks', [...`Error: tried ${PHRASE} and tangerine-quilt\n`], 'Error: tried ••• and •••'],
  ['cut by the death of the server', ['Error: tried tangerine-qu'], 'Error: tried •••'],
  ['cut by the server', ['Error: tried walnut harb...\n'], 'Error: tried •••...'],
  ['cut at the longest line', [`Error: tried${' '.repeat(3970)}${PHRASE}\n`], 'Error: tried ••• …'],
  ['cut where a diagnosis stops reading', [`Error: Cannot find module${' '.repeat(964)}'tangerine-quilt'\n`], '•••'],
])('a secret from the arguments or environment that is %s is masked', (_, chunks, shown) => {
  const text = told(chunks);
  expect(text).not.toMatch(/walnut|tangerine/);
  expect(text).toContain(shown);
});

test('no secret reaches the journal, a monitor or the model, and the client still gets all of stderr', async () => {
  const box = scratch();
  const lines = ['API_KEY = "plum-orchard"', 'password:   cedar-lantern', `Error: ${PHRASE}, tangerine-quilt`];
  const stderr = `${PEM}${lines.join('\n')}\n`;
  // From files, since the arguments of a call are masked in any case.
  box.write('out', PEM);
  box.write('err', stderr);
  const command = ['sh', '-c', '"$@"; cat out; cat err >&2; exit 1', 'sh', ...FAKE, '--dbPass', 'tangerine-quilt'];
  const client = await connectWrapped(box, { command, env: { PHRASE } });
  const answer = await client.call('crash');
  const wrappers = new Wrappers(box.host, { changed() {}, event() {} });
  onTestFinished(() => wrappers.close());
  const status = async () => (await wrappers.poll(), JSON.stringify(wrappers.list()));
  await expect.poll(status).toContain('Error: •••, •••');
  expect(answer).toContain('Error: •••, •••');
  await expect.poll(() => journalText(box)).toContain('printed on stdout: •••');
  const all = answer + journalText(box) + (await status());
  const secrets = [...KEY_LINES, 'plum-orchard', 'cedar-lantern', 'walnut', 'tangerine'];
  expect(secrets.filter((secret) => all.includes(secret))).toEqual([]);
  expect(client.stderr).toContain(stderr);
});
