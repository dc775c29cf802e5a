// The stand-ins keep the traps of Apple's tools, so that code which falls into one fails here too.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { STAND_INS } from '../support/macos/stand-ins.js';
import { scratch } from '../support/scratch.js';

const run = (tool, line, env = {}) => spawnSync(join(STAND_INS, tool), line.split(' '), { env, encoding: 'utf8' });
const ps = (line, env) => run('bin/ps', line, env);

async function startOdd() {
  const box = scratch();
  mkdirSync(box.path('é\\'));
  const options = { argv0: '/Applications/Some App.app/sh', cwd: box.path('é\\') };
  const child = box.start('sh', ['-c', 'echo; read x', 'a\tb\\', 'é'], options);
  await once(child.stdout, 'data');
  return { box, pid: child.pid };
}

test('ps joins and escapes arguments, and cuts a text column unless it comes last', async () => {
  const { pid } = await startOdd();
  const line = '/Applications/Some App.app/sh -c echo; read x a\\011b\\';
  expect(ps(`-p ${pid} -o comm= -o args=`, { LC_CTYPE: 'UTF-8' }).stdout).toBe(`/Applications/So ${line} é\n`);
  expect(ps(`-p ${pid} -o args=`, { LC_CTYPE: 'C.UTF-8' }).stdout).toBe(`${line} M-CM-)\n`);
  expect(ps(`-p ${pid} -o comm=`).stdout).toBe('/Applications/Some App.app/sh\n');
});

test('its start time is padded, and follows the zone and the locale', () => {
  const started = (env) => {
    const options = { STAND_IN_BOOTED_AT: String(Date.UTC(2026, 11, 5, 3) / 1000), ...env };
    return ps('-p 1 -o lstart=', options).stdout;
  };
  const utc = started({ TZ: 'UTC' });
  expect(utc).toMatch(/^\w{3} \w{3} [ \d]\d [\d:]{8} \d{4} {4}\n$/);
  expect(Date.parse(`${started({ TZ: 'JST-9' })} UTC`) - Date.parse(`${utc} UTC`)).toBe(9 * 3_600_000);
  expect(started({ TZ: 'UTC', LANG: 'en_GB.UTF-8' })).toMatch(/^\w{3} [ \d]\d \w{3} /);
});

test('ps lists itself', () => {
  const { pid, stdout } = ps('-A -o pid=,args=');
  expect(stdout).toContain(`${pid} ps -A -o pid=,args=\n`);
});

test('lsof prints the f line unasked, and escapes what its locale cannot print', async () => {
  const { box, pid } = await startOdd();
  const folder = (LC_CTYPE) => run('usr/sbin/lsof', `-a -p ${pid} -d cwd -Fn`, { LC_CTYPE }).stdout;
  expect(folder('UTF-8')).toBe(`p${pid}\nfcwd\nn${box.project}/é\\\\\n`);
  expect(folder('C.UTF-8')).toContain('/\\xc3\\xa9\\\\\n');
});

test.each([
  ['bin/ps', '--no-headers -A'],
  ['bin/ps', '-A -o cwd='],
  ['bin/ps', '-A -o etimes='],
  ['bin/ps', '-p 4194304 -o pid='],
  ['usr/sbin/lsof', '-Q -a -p 1 -d cwd -Fn'],
  ['usr/sbin/lsof', '-a -p 4194304 -d cwd -Fn'],
  ['bin/launchctl', 'status'],
])('%s fails on %s', (tool, line) => {
  expect(run(tool, line)).toMatchObject({ status: 1, stdout: '' });
});
