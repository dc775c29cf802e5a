import { expect, test } from 'vitest';
import { isPortOpen } from '../../src/os/loopback.js';
import { hasParentOne, startAdopted } from '../support/adopted.js';
import { standInState } from '../support/macos/stand-ins.js';
import { isRunning, scratch } from '../support/scratch.js';
import { check, freePort, register, SERVER } from '../support/set-up.js';

const LABEL = 'com.example.hub';

/** A local HTTP server whose parent is process 1, as that of a job and that of an orphan both are. */
async function listener(skip, launcher = []) {
  const box = scratch();
  const standIns = standInState(box);
  const PORT = String(await freePort());
  const [pid] = await startAdopted(box, [[...launcher, process.execPath, SERVER]], { env: { PORT }, stdin: 'ignore' });
  skip(!hasParentOne(pid), 'a subreaper adopts orphans here');
  await expect.poll(() => isPortOpen('127.0.0.1', Number(PORT))).toBe(true);
  register(box, { user: { api: { type: 'http', url: `http://127.0.0.1:${PORT}/mcp` } } });
  return { box, standIns, pid };
}

const plist = (keys) =>
  `<plist version="1.0"><dict>\n<key>Label</key><string>${LABEL}</string>\n${keys}\n</dict></plist>`;

test.for([
  ['itself', []],
  ['through a launcher', ['sh', '-c', '"$@"; exit', 'sh']],
])('a listener that launchd keeps alive, %s, is supervised and is not ours to end', async ([, launcher], { skip }) => {
  const { box, standIns, pid } = await listener(skip, launcher);
  standIns.setJob(pid, LABEL);
  const { server, finding } = await check(box, ['--production']);
  expect(server('api').instances).toMatchObject([{ supervisor: 'launchd', unit: LABEL }]);
  expect(finding('unsupervised')).toBeUndefined();
  const domain = process.getuid() === 0 ? 'system' : `gui/${process.getuid()}`;
  const { stdout, stderr } = await box.mcptether(['restart', 'api', '--yes']);
  expect(stdout + stderr).toContain(`launchctl kickstart -k ${domain}/${LABEL}`);
  expect(isRunning(pid)).toBe(true);
});

test('a job with conditions on KeepAlive is supervised, and one without it is told to add it', async ({ skip }) => {
  const { box, standIns, pid } = await listener(skip);
  standIns.setJob(pid, LABEL, { onDemand: true });
  const adviceWith = async (keys) => {
    box.write(`~/Library/LaunchAgents/${LABEL}.plist`, plist(keys));
    return (await check(box)).finding('unsupervised')?.fix;
  };
  expect(await adviceWith('<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>')).toBeUndefined();
  expect(await adviceWith('<key>KeepAlive</key>\n<false/>')).toMatch(/^Set KeepAlive .*com\.example\.hub/);
  expect(await adviceWith('<!-- <key>KeepAlive</key><true/> -->')).toMatch(/^Set KeepAlive /);
});

test('a listener with no job, or that is only an open app, gets advice for a Mac', async ({ skip }) => {
  const { box, standIns, pid } = await listener(skip);
  expect((await check(box)).finding('unsupervised').fix).toMatch(/^Run it as a launchd job with KeepAlive/);
  standIns.setJob(pid, 'application.com.example.Hub.123.456', { onDemand: true });
  expect((await check(box)).finding('unsupervised').fix).toMatch(/^Run it as a launchd job with KeepAlive/);
});

test('a job that looks like an orphan is none', async ({ skip }) => {
  const box = scratch();
  const standIns = standInState(box);
  register(box, { user: { hub: { command: 'sleep', args: ['614'] } } });
  const [job, orphan] = await startAdopted(box, Array(2).fill(['sleep', '614']));
  skip(!hasParentOne(job), 'a subreaper adopts orphans here');
  standIns.setJob(job, LABEL);
  expect((await check(box, ['--no-probe'])).server('hub').instances).toMatchObject([{ pid: orphan, state: 'orphan' }]);
});
