import { oneLine } from '../model/text.js';
import { drillLines, runDrill } from '../monitor/actions/drill.js';
import { Monitor } from '../monitor/monitor.js';
import { type Flags, optionsOf } from './flags.js';
import { membersNamed } from './named.js';
import { print } from './output.js';

export async function drill(name: string, flags: Flags): Promise<number> {
  if (!flags.probe) throw new Error('a drill starts copies of the server, which --no-probe forbids.');
  const monitor = new Monitor(optionsOf(flags, { followAgents: false, probing: 'never' }));
  try {
    await monitor.look();
    const members = membersNamed(monitor, name);
    const member = members.find((one) => monitor.collectors.listings.aim(one).kind === 'ready') ?? members[0];
    const { id, project, adapter } = member.registered;
    const report = await runDrill(monitor, member);
    if (report.kind === 'refused') throw new Error(report.reason);
    const title = oneLine(
      `Drill of a fresh copy of ${name}${members.length > 1 ? `, as ${adapter.id} starts it` : ''}`,
    );
    print(
      flags.json
        ? [JSON.stringify({ server: name, serverId: id, trials: report.trials, source: report.source }, null, 2)]
        : [{ text: title, tone: 'heading' }, ...drillLines(report, monitor.options.host.home, project)],
    );
    if (report.trials.every(({ outcome }) => outcome === 'not-started')) return 2;
    return report.trials.some(({ outcome }) => outcome !== 'clean') || (flags.production && report.source.length > 0)
      ? 1
      : 0;
  } finally {
    await monitor.close();
  }
}
