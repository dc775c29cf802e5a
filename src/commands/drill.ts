import { shortPath } from '../model/paths.js';
import { oneLine } from '../model/text.js';
import { drillLines, runDrill } from '../monitor/actions/drill.js';
import { answersTo } from '../monitor/config/configured-server.js';
import { Monitor } from '../monitor/monitor.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { json, mcpConfig, production, SELECTION_FLAGS, timeout } from './flags/common.js';
import { givenServers, refuseBrokenFiles } from './shared/given-servers.js';
import { monitorOptions } from './shared/monitor-options.js';
import { serversNamed } from './shared/servers-named.js';

const FLAGS = {
  mcpConfig,
  ...SELECTION_FLAGS,
  production: { ...production, help: "also fail for a fault in the server's source" },
  timeout,
  json,
};

type DrillFlags = FlagValues<typeof FLAGS>;

const MODE = { followAgents: false, probing: 'never' } as const;

/** One word after `--` may be the name of a server, as in `drill -- -odd-name`. Then it is not a command. */
async function withNameAfterDashes(flags: DrillFlags, context: CommandContext): Promise<CommandContext> {
  const [word, ...rest] = context.serverCommand ?? [];
  if (word === undefined || rest.length > 0 || context.args.length > 0) return context;
  const asName = { ...context, args: [word], serverCommand: undefined };
  const monitor = new Monitor(monitorOptions(flags, context.host, { ...MODE, given: givenServers(flags, asName) }));
  try {
    await monitor.poll();
    return monitor.servers().some(({ registered }) => answersTo(registered, word)) ? asName : context;
  } finally {
    await monitor.close();
  }
}

/** A server that is given on the command line needs no name if it is the only one. */
function onlyName(monitor: Monitor): string {
  const names = new Set(monitor.servers().map(({ registered }) => registered.name));
  const [name] = names;
  if (name !== undefined && names.size === 1 && monitor.options.given?.length) return name;
  const choice = name === undefined ? '' : ` (${oneLine([...names].join(', '))})`;
  throw new Error(`give the name of a server${choice}, or its command after --. check --drill drills them all.`);
}

async function drill(flags: DrillFlags, context: CommandContext): Promise<number> {
  const { args, host, output } = context;
  const given = givenServers(flags, context);
  const monitor = new Monitor(monitorOptions(flags, host, { ...MODE, given }));
  try {
    await monitor.poll();
    refuseBrokenFiles(given, monitor.snapshot());
    const name = args[0] ?? onlyName(monitor);
    const servers = serversNamed(monitor, name);
    const server = servers.find((one) => monitor.probePlanOf(one).kind === 'ready') ?? servers[0];
    const { id, project, adapter } = server.registered;
    const report = await runDrill(monitor, server);
    if (report.kind === 'refused') throw new Error(report.reason);
    await monitor.poll();
    const starter = adapter.givenIn ? shortPath(adapter.givenIn, host.home, project) : adapter.id;
    const title = oneLine(`Drill of a new instance of ${name}${servers.length > 1 ? `, as ${starter} starts it` : ''}`);
    const findings = monitor.snapshot().findings.filter(({ rule }) => rule === 'ended-by-probe');
    output.print(
      flags.json
        ? [
            JSON.stringify(
              { server: name, serverId: id, trials: report.trials, source: report.source, findings },
              null,
              2,
            ),
          ]
        : [{ text: title, tone: 'heading' }, ...drillLines(report, host.home, project)],
    );
    if (report.endedInstances.length > 0) return 1;
    if (report.trials.every(({ outcome }) => outcome === 'not-started')) return 2;
    return report.trials.some(({ outcome }) => outcome !== 'clean') || (flags.production && report.source.length > 0)
      ? 1
      : 0;
  } finally {
    await monitor.close();
  }
}

export const command = defineCommand({
  flags: FLAGS,
  examples: [
    ['mcptether drill agent-hub', 'exit 1 if it crashes or stays behind'],
    ['mcptether drill -- python3 -m hub', 'with no config'],
  ],
  run: async (flags, context) => drill(flags, await withNameAfterDashes(flags, context)),
});
