import { copyFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'vitest';
import { fallbackShell } from '../../../src/files/fallback-shell.js';
import { Files } from '../../../src/files/files.js';
import { readWrapLine } from '../../../src/files/wrap-line.js';
import { discoverServers } from '../../clients/support/look.js';
import { CLI, scratch } from '../../support/scratch.js';
import { SERVER } from '../../support/set-up.js';

export const NODE = process.execPath;
export const INSTALLATION = { node: NODE, cli: CLI };

export const entryOf = ([command, ...args], rest = {}) => ({ command, args, ...rest });
/** As release 0.1.0 wrote it. */
export const plainWrapLine = (words, name = 'hub') => [NODE, CLI, 'wrap', '--name', name, '--', ...words];
export const wrapLine = (words, name) => [...fallbackShell('private'), ...plainWrapLine(words, name)];
/** The server's own words in a wrapped entry of either shape; undefined for one that is not wrapped. */
export const innerOf = (entry) => readWrapLine([entry.command, entry.args ?? []].flat())?.inner;
export const textOf = (reply) => (reply.lines ?? [reply]).map(({ text }) => text).join('\n');

/** A scratch home with a small real server, and short ways to register it and to run the commands. */
export function setUp() {
  const box = scratch();
  const script = box.path('~/server.mjs');
  copyFileSync(SERVER, script);
  const server = [NODE, script];
  // What a wrapped entry in a shared file starts.
  const onPath = box.write(join(box.base, 'bin/mcptether'), `#!/bin/sh\nexec ${NODE} ${CLI} "$@"\n`, 0o755);
  box.env.PATH = dirname(onPath) + delimiter + box.env.PATH;

  /** Writes ~/.claude.json, with `user` and `local` as the entries of `hub`. */
  function claude({ user, local, trusted = true, approved = [], ...rest } = {}) {
    const project = { hasTrustDialogAccepted: trusted, enabledMcpjsonServers: approved };
    const projects = { [box.project]: { ...project, mcpServers: local ? { hub: local } : {} } };
    return box.write('~/.claude.json', { mcpServers: user ? { hub: user } : {}, projects, ...rest }, 0o600);
  }

  const json = (name) => JSON.parse(box.read(name));

  async function succeed(args, options) {
    const { code, stdout, stderr } = await box.mcptether(args, options);
    expect({ code, stderr }, stdout).toEqual({ code: 0, stderr: '' });
    // Long lines are folded for the terminal.
    return stdout.replace(/\s+/g, ' ');
  }

  const check = async (...flags) => JSON.parse((await box.mcptether(['check', '--json', ...flags])).stdout);

  return {
    ...box,
    server,
    onPath,
    direct: (rest) => entryOf(server, rest),
    wrapped: (rest) => entryOf(wrapLine(server), rest),
    claude,
    json,
    user: () => json('~/.claude.json').mcpServers.hub,
    local: () => json('~/.claude.json').projects[box.project].mcpServers?.hub,
    succeed,
    fix: (...flags) => succeed(['fix', '--no-probe', ...flags]),
    undo: () => succeed(['undo', '--yes']),
    check,
    /** The rules of the errors and warnings. */
    problems: async (...flags) =>
      (await check('--no-probe', ...flags)).findings
        .filter(({ severity }) => severity !== 'info')
        .map(({ rule }) => rule),
    /** For calling the engine directly: the files as they are now, with these findings for every server. */
    readInput:
      (...rules) =>
      async () => {
        const projects = [box.project];
        const { servers, clientConfigs } = discoverServers({
          host: box.host,
          files: new Files(),
          projects,
          trusted: [],
          agents: [],
          clients: [],
        });
        const findings = servers.flatMap(({ id, name }) =>
          rules.map((rule) => ({ rule, severity: 'error', server: name, serverId: id, message: '', fix: '' })),
        );
        return {
          servers,
          clientConfigs,
          snapshot: { projects, findings, servers: [] },
          whitelists: new Map(),
          orphans: [],
        };
      },
  };
}
