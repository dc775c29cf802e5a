import { hasFailed } from '../model/reply.js';
import { situationReader } from '../monitor/actions/situation-reader.js';
import { endedByProbeLines } from '../monitor/actions/ended-by-probe.js';
import { Monitor } from '../monitor/monitor.js';
import type { RepairOptions } from '../repair/options.js';
import { proposeRepairs } from '../repair/propose.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { DIAGNOSIS_FLAGS, mcpConfig, SELECTION_FLAGS, yes as yesFlag } from './flags.js';
import { givenServers, refuseBrokenFiles } from './given-servers.js';
import { monitorOptions } from './monitor-options.js';
import { serversNamed } from './servers-named.js';
import { givenFlags, refuseFlags } from './unused-flags.js';
import { oneOf } from './flag-parsers.js';

const FLAGS = {
  yes: { ...yesFlag, help: 'apply without asking' },
  wrap: { usage: '--wrap', help: 'put healthy stdio servers under mcptether wrap too' },
  unwrap: { usage: '--unwrap', help: 'take servers out of mcptether wrap', conflicts: 'wrap' },
  shared: { usage: '--shared', help: "allow edits to a project's shared file" },
  keep: {
    usage: '--keep <scope>',
    help: 'reduce a server to its entry in this scope: local, project or user',
    parse: oneOf(['local', 'project', 'user']),
  },
  whitelistAdd: { usage: '--whitelist-add', help: 'add stripped tools to the whitelist' },
  endOrphans: { usage: '--end-orphans', help: 'end servers whose agent is gone or has abandoned them' },
  hook: { usage: '--hook', help: "install mcptether hook in Claude Code's settings", conflicts: 'unwrap' },
  stop: { usage: '--stop', help: 'with --hook: have it end a run that has lost a server for good' },
  mcpConfig: { ...mcpConfig, conflicts: 'keep' },
  ...SELECTION_FLAGS,
  ...DIAGNOSIS_FLAGS,
};

/** With `--hook` and no flag that asks for another repair, the hook is all that `fix` does. */
function hookOptions(
  flags: FlagValues<typeof FLAGS>,
  name: string | undefined,
  projects: readonly string[],
): Pick<RepairOptions, 'hook' | 'only'> {
  if (!flags.hook) {
    refuseFlags(givenFlags({ '--stop': flags.stop }), 'without --hook');
    return {};
  }
  const otherClient = flags.client?.includes('claude-code') === false || undefined;
  refuseFlags(
    givenFlags({ 'A name': name, '--server': flags.server, '--client': otherClient }),
    "with --hook, which is for all of Claude Code's servers",
  );
  const asksForMore = [
    flags.wrap,
    flags.keep,
    flags.whitelistAdd,
    flags.endOrphans,
    flags.production,
    flags.mcpConfig,
  ].some(Boolean);
  return {
    hook: { stop: flags.stop === true, projects: flags.project ? projects : [] },
    only: asksForMore ? undefined : 'hook',
  };
}

async function fix(flags: FlagValues<typeof FLAGS>, context: CommandContext): Promise<number> {
  const {
    args: [name],
    host,
    installation,
    output,
  } = context;
  const given = givenServers(flags, context);
  const { wrap, unwrap, shared, keep, whitelistAdd, endOrphans, production, yes = false } = flags;
  // Only --whitelist-add needs the servers' tools. Without it `fix` starts no server, which suits an entrypoint.
  const monitor = new Monitor(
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
    const options = {
      ...hook,
      serverIds,
      wrap,
      unwrap,
      shared,
      keep,
      whitelistAdd,
      endOrphans,
      production,
      asked: yes ? 'yes' : 'terminal',
    } as const;
    const offer = await proposeRepairs(situationReader(monitor), host, installation, options);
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
    ['mcptether fix agent-hub --keep user', 'one scope'],
    ['mcptether fix --hook', 'tell the model when it loses tools'],
  ],
  run: fix,
});
