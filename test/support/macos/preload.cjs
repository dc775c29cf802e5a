// Makes a Node process on Linux take the macOS code path. It reports that platform, and finds the stand-ins in this
// folder where it looks for the system's `ps`, `lsof` and `launchctl`.
const childProcess = require('node:child_process');
const { syncBuiltinESMExports } = require('node:module');

const SYSTEM_PATH = /(?<=^|:)\/usr\/bin:\/bin:\/usr\/sbin:\/sbin$/;

Object.defineProperty(process, 'platform', { value: 'darwin' });

function withStandIns(options) {
  const { STAND_IN_BOOTED_AT, HOME } = process.env;
  const PATH = options.env.PATH.replace(SYSTEM_PATH, () => `${__dirname}/bin:${__dirname}/usr/sbin`);
  return { ...options, env: { ...options.env, PATH, STAND_IN_BOOTED_AT, STAND_IN_STATE: `${HOME}/.stand-ins` } };
}

for (const name of ['execFile', 'spawnSync']) {
  childProcess[name] = new Proxy(childProcess[name], {
    apply(original, _, words) {
      const [tool, args, options, ...rest] = words;
      const isPlayed = ['ps', 'lsof', 'launchctl'].includes(tool) && options?.env?.PATH;
      return isPlayed ? original(tool, args, withStandIns(options), ...rest) : original(...words);
    },
  });
}
syncBuiltinESMExports();
