import { oneLine } from '../model/text.js';
import { drillLines, runDrill } from '../monitor/actions/drill.js';
import { Monitor } from '../monitor/monitor.js';
import { defineCommand, type FlagValues } from './command.js';
import type { CommandContext } from './context.js';
import { json, production, SELECTION_FLAGS, timeout } from './flags.js';
import { monitorOptions } from './monitor-options.js';
import { serversNamed } from './servers-named.js';

const FLAGS = {
  ...SELECTION_FLAGS,
  production: { ...production, help: "also fail for a fault in the server's source" },
  timeout,
  json,
};

async function drill(
  flags: FlagValues<typeof FLAGS>,
  { args: [name = ''], host, output }: CommandContext,
): Promise<number> {
  const monitor = new Monitor(monitorOptions(flags, host, { followAgents: false, probing: 'never' }));
  try {
    await monitor.poll();
    const servers = serversNamed(monitor, name);
    const server = servers.find((one) => monitor.probePlanOf(one).kind === 'ready') ?? servers[0];
    const { id, project, adapter } = server.registered;
    const report = await runDrill(monitor, server);
    if (report.kind === 'refused') throw new Error(report.reason);
    await monitor.poll();
    const title = oneLine(
      `Drill of a fresh copy of ${name}${servers.length > 1 ? `, as ${adapter.id} starts it` : ''}`,
    );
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
  examples: [['mcptether drill agent-hub', 'exit 1 if it crashes or stays behind']],
  run: drill,
});
