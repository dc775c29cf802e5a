// The shell script in front of a wrapper's command line, which keeps the entry working when Node or mcptether has gone.
// It is run as `sh -c SCRIPT LAUNCHER… wrap …`, and every branch ends in `exec`, so no shell stays.
//
// Clients expand `$NAME`, `${…}` and `{env:…}` in arguments, so a script uses positional parameters only. The scripts
// stand in users' configs and are recognised by their text: one that has been released must stay in `SCRIPTS`.

/** A command on the PATH may be too old a Node, or a version manager's shim with nothing behind it, so it is tried first. */
const RUNS = 'runs() { "$@" wrap -h </dev/null >/dev/null 2>&1; }';
const BY_FULL_PATH = `[ -x "$0" ] && [ -f "$1" ] && exec "$0" "$@"; ${RUNS}; runs node "$1" && exec node "$@"; shift`;
const FROM_PATH = 'runs mcptether && exec mcptether "$@"';
const DIRECTLY = 'until [ "$1" = -- ]; do shift || exit; done; shift; exec "$@"';

const SCRIPTS = {
  private: [BY_FULL_PATH, FROM_PATH, DIRECTLY].join('; '),
  /** A remote server has no command to fall back to. */
  remote: [BY_FULL_PATH, 'exec mcptether "$@"'].join('; '),
  shared: [RUNS, FROM_PATH, DIRECTLY].join('; '),
};

/** `private` and `remote` go before the full paths of Node and cli.js, and `shared` before the word `mcptether`. */
export function fallbackShell(kind: keyof typeof SCRIPTS): string[] {
  return ['/bin/sh', '-c', SCRIPTS[kind]];
}

/** The words of such a shell at the start of a command line, if it has one. */
export function fallbackShellOf([command = '', flag = '', script = '']: readonly string[]): string[] | undefined {
  const isOurs = /(?:^|\/)sh$/.test(command) && flag === '-c' && Object.values(SCRIPTS).includes(script);
  return isOurs ? [command, flag, script] : undefined;
}
