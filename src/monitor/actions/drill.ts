import { secondInstanceRisk } from '../../analysis/commands/second-instance.js';
import type { Line, Tone } from '../../model/actions.js';
import { shortPath } from '../../model/paths.js';
import { oneLine } from '../../model/text.js';
import type { DrillResult } from '../../probe/drill.js';
import type { SourceIssue } from '../../model/observations.js';
import { endedByProbeLines } from './ended-by-probe.js';
import type { Monitor } from '../monitor.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { ProbeTarget } from '../tools/target.js';

const TRIALS: Readonly<Record<DrillResult['trial'], string>> = {
  'stdin-closed': 'stdin closed',
  'stdout-closed': 'stdout closed',
  'connection-reset': 'connection reset',
  sigterm: 'SIGTERM',
};

const OUTCOMES: Readonly<Record<DrillResult['outcome'], readonly [string, Tone]>> = {
  clean: ['✔ clean', 'good'],
  crashed: ['✖ crashed', 'error'],
  orphan: ['✖ orphan', 'error'],
  'not-started': ['✖ not started', 'error'],
};

/** All of its text is masked. */
type DrillReport =
  | {
      readonly kind: 'drilled';
      readonly trials: readonly DrillResult[];
      readonly source: readonly SourceIssue[];
      /** Says which agents' instances the drill ended. */
      readonly endedInstances: readonly Line[];
    }
  | { readonly kind: 'refused'; readonly reason: string };

/** Why a drill of this server needs confirmation, as a phrase; undefined if it needs none. */
export function drillRisk(
  monitor: Monitor,
  configured: ConfiguredServer,
  { launch, program }: ProbeTarget,
): string | undefined {
  if (launch.transport !== 'stdio') return undefined;
  if (monitor.hasProbeEndedInstance(program)) return "a probe once ended an agent's instance";
  return configured.settings.probe
    ? 'the settings mark it as manual'
    : secondInstanceRisk(launch, monitor.options.host);
}

export async function runDrill(
  monitor: Monitor,
  configured: ConfiguredServer,
  signal?: AbortSignal,
): Promise<DrillReport> {
  const plan = monitor.probePlanOf(configured);
  const refused = (reason: string): DrillReport => ({
    kind: 'refused',
    reason: oneLine(`${configured.registered.name} cannot be drilled: ${reason}.`),
  });
  if (plan.kind === 'barred') return refused(plan.reason);
  const { launch, capabilities, root, masker } = plan.target;
  if (launch.transport !== 'stdio') return refused('it is a remote server, and a drill needs a process of our own');
  const [{ drill }, { inspectSource }] = await Promise.all([
    import('../../probe/drill.js'),
    import('../../analysis/source/inspect.js'),
  ]);

  const earlier = monitor.endedByProbe().length;
  const trials = await monitor.withSurvivalCheck(configured, plan.target, () =>
    drill(launch, { host: monitor.options.host, timeoutMs: monitor.options.timeoutMs, capabilities, root, signal }),
  );
  const { issues } = await inspectSource(launch, configured.settings.source);
  return {
    kind: 'drilled',
    trials: trials.map((trial) => ({ ...trial, detail: oneLine(masker.text(trial.detail)) })),
    source: issues.map((issue) => ({ ...issue, file: oneLine(issue.file), detail: oneLine(issue.detail) })),
    endedInstances: endedByProbeLines(monitor.endedByProbe().slice(earlier), [configured], monitor.snapshot().agents),
  };
}

export function drillLines(
  { trials, source, endedInstances }: DrillReport & { kind: 'drilled' },
  home: string,
  project: string,
): Line[] {
  const results = trials.map(({ trial, outcome, detail }): Line => {
    const [word, tone] = OUTCOMES[outcome];
    return { text: `${TRIALS[trial].padEnd(18)}${word.padEnd(15)}${detail}`, tone };
  });
  const notes = source.map(
    ({ rule, file, line, detail }): Line => ({
      text: `▲ ${rule}  ${shortPath(file, home, project)}:${line} ${detail}`,
      tone: 'warning',
    }),
  );
  const more = [...endedInstances, ...notes];
  return more.length > 0 ? [...results, { text: '', tone: 'plain' }, ...more] : results;
}
