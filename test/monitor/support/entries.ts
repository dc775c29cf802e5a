import { join } from 'node:path';
import { CLI, ROOT } from '../../support/scratch.js';

/** The scratch folder is an argument, so that no other test's process fits this entry. */
export const exclusive = (box, env, ...args) => ({
  command: process.execPath,
  args: [join(ROOT, 'test/monitor/support/exclusive-server.mjs'), box.base, ...args],
  env: { MARK: box.path('starts'), ...env },
});

export const singleInstance = (box) => exclusive(box, { PID_FILE: box.path('pid') });

export const underWrap = (name, { command, args, env }) => ({
  command: process.execPath,
  args: [CLI, 'wrap', '--name', name, '--', command, ...args],
  env,
});
