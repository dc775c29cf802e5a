// Preloaded into the program. At the write or rename numbered FAULT_AT it dies, or finds the disk full.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';

const { renameSync, writeFileSync } = fs;
let left = Number(process.env.FAULT_AT);

function fail() {
  if (process.env.FAULT === 'kill') process.kill(process.pid, 'SIGKILL');
  throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
}

fs.writeFileSync = (file, data, options) => {
  if (--left !== 0) return writeFileSync(file, data, options);
  writeFileSync(file, data.slice(0, data.length / 2), options);
  return fail();
};
fs.renameSync = (from, to) => (--left === 0 ? fail() : renameSync(from, to));
syncBuiltinESMExports();
