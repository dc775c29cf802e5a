import { oneLine } from '../model/text.js';
import { drillLines, runDrill } from '../monitor/actions/drill.js';
import { Monitor } from '../monitor/monitor.js';
import { defineCommand, type ValuesOf } from './command.js';
import { json, production, SELECTION, timeout } from './flags.js';
import { optionsOf } from './monitor-options.js';
import { membersNamed } from './named.js';
import { print } from './output.js';

const FLAGS = {
  ...SELECTION,
  production: { ...production, help: "also fail for a fault in the server's source" },
  timeout,
  json,
};

async function drill(flags: ValuesOf<typeof FLAGS>, [name = '']: readonly string[]): Promise<number> {
  const monitor = new Monitor(optionsOf(flags, { followAgents: false, probing: 'never' }));
  try {
    await monitor.look();
    const members = membersNamed(monitor, name);
    const member = members.find((one) => monitor.collectors.listings.aim(one).kind === 'ready') ?? members[0];
    const { id, project, adapter } = member.registered;
    const report = await runDrill(monitor, member);
    if (report.kind === 'refused') throw new Error(report.reason);
    await monitor.look();
    const title = oneLine(
      `Drill of a fresh copy of ${name}${members.length > 1 ? `, as ${adapter.id} starts it` : ''}`,
    );
    const findings = monitor.snapshot().findings.filter(({ rule }) => rule === 'ended-by-probe');
    print(
      flags.json
        ? [
            JSON.stringify(
              { server: name, serverId: id, trials: report.trials, source: report.source, findings },
              null,
              2,
            ),
          ]
        : [{ text: title, tone: 'heading' }, ...drillLines(report, monitor.options.host.home, project)],
    );
    if (report.harm.length > 0) return 1;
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
