// `check --drill`: drills each stdio server, and hands the results to the rules.
import type { DrillObservation } from '../../model/observations.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { Monitor } from '../monitor.js';
import type { ProbeTarget } from '../tools/target.js';
import { drillRisk, runDrill } from './drill.js';

function whyNotDrilled(monitor: Monitor, server: ConfiguredServer, target: ProbeTarget): string | undefined {
  const { id, name } = server.registered;
  const probe = monitor.snapshot().servers.find((one) => one.id === id)?.probe;
  if (probe?.state !== 'ok') return probe?.message ?? 'its tools were not listed';
  if (monitor.options.servers.includes(name)) return undefined;
  const mayHarm = monitor.instancesOf(id).length > 0 || monitor.hasProbeEndedInstance(target.program);
  const risk = mayHarm ? drillRisk(monitor, server, target) : undefined;
  return risk && `${target.masker.text(risk)}; name it with --server to drill it anyway`;
}

async function drillOne(monitor: Monitor, server: ConfiguredServer, target: ProbeTarget): Promise<DrillObservation> {
  const reason = whyNotDrilled(monitor, server, target);
  return reason === undefined ? runDrill(monitor, server) : { kind: 'refused', reason };
}

/** One at a time, since servers may share a port or a lock. Entries that start the same thing share a drill. */
export async function drillAll(monitor: Monitor): Promise<void> {
  const results = new Map<string, DrillObservation>();
  for (const server of monitor.servers()) {
    const { id, entries } = server.registered;
    const plan = monitor.probePlanOf(server);
    if (plan.kind === 'barred') {
      const shouldRun = entries.some(
        ({ state, launch }) => (state === 'active' || state === 'unapproved') && launch?.transport === 'stdio',
      );
      if (shouldRun) monitor.recordDrill(id, { kind: 'refused', reason: plan.reason });
    } else if (plan.target.launch.transport === 'stdio') {
      const result = results.get(plan.target.key) ?? (await drillOne(monitor, server, plan.target));
      results.set(plan.target.key, result);
      monitor.recordDrill(id, result);
    }
  }
  await monitor.poll();
}
