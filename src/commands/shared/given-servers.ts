// Turns `--mcp-config` and `-- COMMAND` into the servers that a command works on.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type GivenServers, nameOfCommand } from '../../clients/given-servers.js';
import { realPath } from '../../files/folders.js';
import type { Snapshot } from '../../model/snapshot.js';
import type { CommandContext } from '../context.js';

type GivenFlags = { readonly mcpConfig?: readonly string[]; readonly server?: readonly string[] };

function configFile(given: string, cwd: string): string {
  // Inline JSON may hold a secret, so it is not repeated.
  if (given.trimStart().startsWith('{')) throw new Error('--mcp-config takes a file, not the JSON itself.');
  const file = realPath(resolve(cwd, given));
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(`--mcp-config ${given} ${stats ? 'is not a file' : 'does not exist'}.`);
  return file;
}

/** A command's server is called by the NAME argument, or by `--server`, or after the command. */
export function givenServers(
  { mcpConfig = [], server = [] }: GivenFlags,
  { host, args, serverCommand: words }: CommandContext,
): GivenServers[] {
  const files = new Set(mcpConfig.map((given) => configFile(given, host.cwd)));
  const inFiles = [...files].map((file): GivenServers => ({ kind: 'file', file }));
  if (!words) return inFiles;
  if (!words[0]) throw new Error('give the command of a server after --.');
  return [...inFiles, { kind: 'command', name: args[0] ?? server[0] ?? nameOfCommand(words), words }];
}

/** `check` reports a broken file as a finding. A command that acts on the file's servers cannot go on. */
export function refuseBrokenFiles(given: readonly GivenServers[], { findings }: Snapshot): void {
  const broken = findings.find(
    ({ rule, severity, serverId, file }) =>
      rule === 'config-unreadable' &&
      severity === 'error' &&
      serverId === null &&
      given.some((source) => source.kind === 'file' && source.file === file),
  );
  if (broken) throw new Error(`${broken.message} ${broken.fix}`);
}
