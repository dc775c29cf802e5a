import { homedir, hostname } from 'node:os';
import type { Host } from '../model/host.js';
import type { RemoteSource } from '../model/launch.js';
import { DRILL_VARIABLE } from '../model/launch.js';
import { createMasker, inheritedSecrets, secretsInArguments } from '../model/mask.js';
import { parseFlags, usage, type WrapOptions } from '../supervisor/flags.js';
import type { MemoryStore } from '../supervisor/session/ports.js';
import { passThrough } from '../supervisor/pass-through.js';
import { ServerSupervisor } from '../supervisor/supervisor.js';
import type { UpstreamFactory } from '../supervisor/upstream.js';
import { keepHeapSmall } from './shared/small-heap.js';

/** Falls back to `/`. A client may start us in a deleted folder, or as a user with no home, and the server must still run. */
function orRoot(find: () => string): string {
  try {
    return find() || '/';
  } catch {
    return '/';
  }
}

async function openMemory({ name, command, remote }: WrapOptions, host: Host): Promise<MemoryStore> {
  const { MemoryFiles } = await import('../supervisor/memory-files.js');
  const headerVariables = Object.values(remote?.headerEnv ?? {});
  const headers = headerVariables.flatMap((variable) => host.env[variable] ?? []);
  const secrets = [...inheritedSecrets(host.env), ...headers, ...secretsInArguments(remote ? [remote.url] : command)];
  // A remote server sees no other variable, so a change to one cannot change its answers.
  const env = remote ? Object.fromEntries(headerVariables.map((name) => [name, host.env[name]])) : host.env;
  return new MemoryFiles({ ...host, env }, [name, command, remote], secrets);
}

async function httpUpstream(remote: RemoteSource, options: WrapOptions, host: Host): Promise<UpstreamFactory> {
  const { HttpUpstream } = await import('../supervisor/http/http-upstream.js');
  return (hooks) => new HttpUpstream(remote, options, host, hooks);
}

/** What only some flags need is loaded only for them, since every wrapped server pays for what is loaded. */
async function supervise(options: WrapOptions, host: Host): Promise<void> {
  const remembers = options.fastStart || options.lazy || options.answersWhenDown;
  const memory = remembers ? await openMemory(options, host) : undefined;
  const upstream = options.remote && (await httpUpstream(options.remote, options, host));
  keepHeapSmall();
  const supervisor = new ServerSupervisor(options, host, memory, upstream);
  if (options.watch) {
    const { FileWatcher } = await import('../supervisor/file-watcher.js');
    new FileWatcher(host.cwd, options.watch, {
      changed: (path) => supervisor.fileChanged(path),
      warn: (message) => process.stderr.write(`mcptether wrap: ${message}\n`),
    }).start();
  }
  supervisor.run();
}

export async function wrap(args: readonly string[]): Promise<void> {
  const parsed = parseFlags(args);
  if (parsed.kind === 'help') process.stdout.write(usage());
  else if (parsed.kind === 'invalid') {
    const message = createMasker(secretsInArguments(args)).text(parsed.message);
    process.stderr.write(`mcptether wrap: ${message}\nSee mcptether wrap --help.\n`);
    process.exitCode = 2;
  } else if (process.env[DRILL_VARIABLE] && parsed.settings.command.length > 0) {
    passThrough(parsed.settings.command);
  } else {
    const { env, platform } = process;
    const cwd = orRoot(() => process.cwd());
    const host: Host = {
      name: hostname(),
      home: env.HOME || orRoot(homedir),
      cwd,
      env,
      platform,
      root: '/',
      now: Date.now,
    };
    await supervise(parsed.settings, host);
  }
}
