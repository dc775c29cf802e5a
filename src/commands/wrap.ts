import { homedir } from 'node:os';
import type { Host } from '../model/host.js';
import { createMasker, secretsInArguments } from '../model/mask.js';
import { parseFlags, usage } from '../supervisor/flags.js';
import { ServerSupervisor } from '../supervisor/supervisor.js';

/** Falls back to `/`. A client may start us in a deleted folder, or as a user with no home, and the server must still run. */
function orRoot(find: () => string): string {
  try {
    return find() || '/';
  } catch {
    return '/';
  }
}

export function wrap(args: readonly string[]): void {
  const parsed = parseFlags(args);
  if (parsed.kind === 'help') process.stdout.write(usage());
  else if (parsed.kind === 'invalid') {
    const message = createMasker(secretsInArguments(args)).text(parsed.message);
    process.stderr.write(`mcptether wrap: ${message}\nSee mcptether wrap --help.\n`);
    process.exitCode = 2;
  } else {
    const { env, platform } = process;
    const cwd = orRoot(() => process.cwd());
    const host: Host = { home: env.HOME || orRoot(homedir), cwd, env, platform, root: '/', now: Date.now };
    new ServerSupervisor(parsed.settings, host).run();
  }
}
