import { Files } from '../files/files.js';
import { hasFailed } from '../model/reply.js';
import { repairInputReader } from '../monitor/actions/repair-input.js';
import { endedByProbeLines } from '../monitor/actions/ended-by-probe.js';
import { Monitor } from '../monitor/monitor.js';
import type { MonitorOptions } from '../monitor/options.js';
import type { RepairOptions } from '../repair/options.js';
import { recordedProjects } from '../repair/other-projects.js';
import { proposeRepairs } from '../repair/propose.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { DIAGNOSIS_FLAGS, mcpConfig, SELECTION_FLAGS, yes as yesFlag } from './flags/common.js';
import { givenServers, refuseBrokenFiles } from './shared/given-servers.js';
import { monitorOptions } from './shared/monitor-options.js';
import { serversNamed } from './shared/servers-named.js';
import { givenFlags, refuseFlags } from './flags/unused.js';
import { oneOf } from './flags/parsers.js';

const FLAGS = {
  yes: { ...yesFlag, help: 'apply without asking' },
  wrap: { usage: '--wrap', help: 'put healthy stdio servers under mcptether wrap too; a remote one by name' },
  fastStart: {
    usage: '--fast-start',
    help: "wrap, and offer last session's tools while a server starts",
    conflicts: 'unwrap',
  },
  lazy: { usage: '--lazy', help: 'wrap, and start a server only at its first call', conflicts: 'unwrap' },
  unwrap: { usage: '--unwrap', help: 'take servers out of mcptether wrap', conflicts: 'wrap' },
  shared: { usage: '--shared', help: "allow edits to a project's shared file" },
  local: { usage: '--local', help: "wrap a shared file's servers for you alone", conflicts: 'unwrap' },
  allProjects: {
    usage: '--all-projects',
    help: 'cover every project that a client has recorded',
    conflicts: 'trustProject',
  },
  keep: {
    usage: '--keep <scope>',
    help: 'reduce a server to its entry in this scope: local, project or user',
    parse: oneOf(['local', 'project', 'user']),
  },
  whitelistAdd: { usage: '--whitelist-add', help: 'add stripped tools to the whitelist' },
  endOrphans: { usage: '--end-orphans', help: 'end servers whose agent is gone or has abandoned them' },
  hook: { usage: '--hook', help: "install mcptether hook in Claude Code's settings", conflicts: 'unwrap' },
  stop: { usage: '--stop', help: 'with --hook: have it end a run that has lost a server for good' },
  unhook: { usage: '--unhook', help: "take mcptether hook out of Claude Code's settings", conflicts: 'hook' },
  mcpConfig,
  ...SELECTION_FLAGS,
  ...DIAGNOSIS_FLAGS,
};

/** With `--hook` or `--unhook`, and no flag that asks for another repair, the hook is all that `fix` does. */
function hookOptions(
  flags: FlagValues<typeof FLAGS>,
  name: string | undefined,
  projects: readonly string[],
): Pick<RepairOptions, 'hook' | 'unhook' | 'only'> {
  if (!flags.hook) refuseFlags(givenFlags({ '--stop': flags.stop }), 'without --hook');
  if (!flags.hook && !flags.unhook) return {};
  const otherClient = flags.client?.includes('claude-code') === false || undefined;
  refuseFlags(
    givenFlags({ 'A name': name, '--server': flags.server, '--client': otherClient }),
    `with ${flags.hook ? '--hook' : '--unhook'}, which is for all of Claude Code's servers`,
  );
  const asksForMore = [
    flags.wrap,
    flags.unwrap,
    flags.keep,
    flags.whitelistAdd,
    flags.endOrphans,
    flags.production,
    flags.mcpConfig,
  ].some(Boolean);
  const only = asksForMore ? undefined : 'hook';
  if (flags.unhook) return { unhook: { user: !flags.project, projects }, only };
  return { hook: { stop: flags.stop === true, projects: flags.project ? projects : [] }, only };
}

async function isRemote(name: string, options: MonitorOptions): Promise<boolean> {
  const monitor = new Monitor(options);
  try {
    await monitor.settle();
    const launches = serversNamed(monitor, name).map(({ registered }) => registered.main.winner?.launch);
    return launches.some(Boolean) && launches.every((launch) => launch?.transport !== 'stdio');
  } finally {
    await monitor.close();
  }
}

/**
 * Without --whitelist-add, which needs the servers' tools, `fix` starts no server, and so suits an entrypoint. A remote
 * server that is to be wrapped is contacted, to learn whether it needs a login.
 */
async function monitorFor(
  flags: FlagValues<typeof FLAGS>,
  name: string | undefined,
  selected: MonitorOptions,
): Promise<Monitor> {
  const others = flags.allProjects ? recordedProjects(selected.host, new Files()) : [];
  const options = { ...selected, projects: [...new Set([...selected.projects, ...others])] };
  const mayContact = name !== undefined && flags.wrap && flags.probe !== false && !flags.whitelistAdd;
  return new Monitor(
    mayContact && (await isRemote(name, options)) ? { ...options, servers: [name], probing: 'once' } : options,
  );
}

async function fix(typed: FlagValues<typeof FLAGS>, context: CommandContext): Promise<number> {
  const flags = { ...typed, wrap: typed.wrap ?? typed.lazy ?? typed.fastStart ?? typed.local };
  const {
    args: [name],
    host,
    installation,
    output,
  } = context;
  const given = givenServers(flags, context);
  if (given.length > 0) {
    const ofScopes = { '--keep': flags.keep, '--local': flags.local, '--all-projects': flags.allProjects };
    refuseFlags(givenFlags(ofScopes), "with --mcp-config, which reads no client's files");
  }
  const { wrap, unwrap, shared, keep, whitelistAdd, endOrphans, production, yes = false } = flags;
  const monitor = await monitorFor(
    flags,
    name,
    monitorOptions(flags, host, { followAgents: false, given, probing: whitelistAdd ? 'once' : 'never' }),
  );
  try {
    const hook = hookOptions(flags, name, monitor.options.projects);
    await monitor.settle();
    refuseBrokenFiles(given, monitor.snapshot());
    const harm = endedByProbeLines(monitor.endedByProbe(), monitor.servers(), monitor.snapshot().agents);
    if (harm.length > 0) {
      output.print([...harm, { text: 'Nothing was changed.', tone: 'plain' }]);
      return 2;
    }
    const serverIds =
      name === undefined ? undefined : serversNamed(monitor, name).map(({ registered }) => registered.id);
    const options: RepairOptions = {
      ...hook,
      serverIds,
      wrap,
      unwrap,
      wrapFlags: flags.lazy ? ['--lazy'] : flags.fastStart ? ['--fast-start'] : [],
      shared,
      local: flags.local,
      noProbe: flags.probe === false,
      keep,
      whitelistAdd,
      endOrphans,
      production,
      asked: yes ? 'yes' : 'terminal',
    };
    const offer = await proposeRepairs(repairInputReader(monitor), host, installation, options);
    const reply = await output.showReply(offer, yes);
    return reply.kind !== 'question' && hasFailed(reply) ? 2 : 0;
  } finally {
    await monitor.close();
  }
}

export const command = defineCommand({
  flags: FLAGS,
  examples: [
    ['mcptether fix', 'show, then ask'],
    ['mcptether fix --wrap --yes', "in a container's entrypoint"],
    ['mcptether fix --wrap --local --all-projects', 'protect the whole machine'],
    ['mcptether fix agent-hub --keep user', 'one scope'],
    ['mcptether fix --hook', 'tell the model when it loses tools'],
    ['mcptether fix --unwrap --unhook --all-projects', 'before uninstalling'],
  ],
  run: fix,
});
