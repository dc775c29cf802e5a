// The actions behind the screen's keys: re-check, save, restart, drill, fix and undo.
import { saveSnapshot } from '../../files/snapshots/save.js';
import type { Actions, Reply } from '../../model/actions.js';
import { linesOfReply, notice } from '../../model/reply.js';
import { count, messageOf, oneLine } from '../../model/text.js';
import type { Installation } from '../../repair/launcher.js';
import type { RepairOptions } from '../../repair/options.js';
import { endedByProbeLines } from './ended-by-probe.js';
import type { Monitor } from '../monitor.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import { drillLines, drillRisk, runDrill } from './drill.js';
import { isRestartable, offerRestart, whyNotRestartable } from './restart.js';
import { repairInputReader } from './repair-input.js';

type ActionOptions = {
  readonly installation: Installation;
  readonly snapshotFolder: string;
  readonly readOnly: boolean;
  /** Ends a drill when the screen closes. */
  readonly signal: AbortSignal;
};

async function recheck(monitor: Monitor, ids?: readonly string[]): Promise<Reply> {
  await monitor.poll({ thorough: true });
  const configuredServers = monitor.servers().filter(({ registered }) => ids?.includes(registered.id) ?? true);
  if (monitor.options.probing === 'never')
    return notice('Read the files and processes again. Probes are off.', 'plain');
  const earlier = monitor.endedByProbe().length;
  await Promise.all(configuredServers.map((configured) => monitor.recheck(configured, ids !== undefined)));
  await monitor.poll();
  const ended = endedByProbeLines(monitor.endedByProbe().slice(earlier), configuredServers, monitor.snapshot().agents);
  if (ended.length > 0) return { kind: 'report', title: 'Re-check', lines: ended };
  const servers = monitor.snapshot().servers.filter(({ id }) => ids?.includes(id) ?? true);
  const [only] = servers;
  const failed = servers.filter(({ probe }) => probe.state === 'failed').length;
  if (!ids || !only) {
    const listed = servers.filter(({ probe }) => probe.state === 'ok').length;
    return notice(
      `Listed ${listed} of ${count(servers.length, 'server')}${failed > 0 ? `; ${failed} failed` : ''}.`,
      failed > 0 ? 'error' : 'good',
    );
  }
  if (only.probe.state === 'ok' && only.tools)
    return notice(`${only.name} lists ${count(only.tools.offered.length, 'tool')}.`, 'good');
  return notice(
    `${only.name} was not listed: ${only.probe.message ?? only.probe.state}`,
    failed > 0 ? 'error' : 'warning',
  );
}

async function allowProbes(monitor: Monitor, serverId?: string): Promise<Reply> {
  const name = monitor.snapshot().servers.find(({ id }) => id === serverId)?.name;
  if (serverId !== undefined && name === undefined) return notice('That server has gone.', 'warning');
  try {
    await monitor.allowProbes(serverId);
    return notice(`From now on, ${name ?? 'every server'} may be probed while an agent is using it.`, 'good');
  } catch (error) {
    return notice(`Your choice was not saved: ${oneLine(messageOf(error))}`, 'error');
  }
}

export function actionsOf(
  monitor: Monitor,
  { installation, snapshotFolder, readOnly, signal }: ActionOptions,
): Actions {
  const { host } = monitor.options;
  const forServer = (act: (configured: ConfiguredServer) => Promise<Reply>) => async (serverId: string) => {
    const configured = monitor.servers().find(({ registered }) => registered.id === serverId);
    return configured ? act(configured) : notice('That server has gone.', 'warning');
  };
  const repairs = async (options: Omit<RepairOptions, 'asked'>): Promise<Reply> => {
    const { proposeRepairs } = await import('../../repair/propose.js');
    return proposeRepairs(repairInputReader(monitor), host, installation, {
      ...options,
      production: monitor.options.production,
      asked: 'monitor',
    });
  };

  const readOnlyActions: Actions = {
    recheck: (serverId) => recheck(monitor, [serverId]),
    recheckAll: () => recheck(monitor),
    save: async () => {
      try {
        return notice(`Saved ${oneLine(saveSnapshot(monitor.snapshot(), snapshotFolder, host.now()))}`, 'good');
      } catch (error) {
        return notice(`The snapshot was not saved: ${oneLine(messageOf(error))}`, 'error');
      }
    },
  };
  if (readOnly) return readOnlyActions;

  const restart = async (configured: ConfiguredServer): Promise<Reply> => {
    await monitor.poll();
    const { id, name, main } = configured.registered;
    const instances = monitor.instancesOf(id);
    const targets = instances.filter(isRestartable).map((instance) => ({ configured, instance }));
    if (targets.length > 0) return offerRestart(monitor, targets);
    const lines = whyNotRestartable(configured, instances);
    const title = `Restart ${oneLine(name)}`;
    if (main.winner?.launch?.transport !== 'stdio' || configured.supervisors.get(main.winner) === 'mcptether')
      return { kind: 'report', title, lines };
    const offer = await repairs({ serverIds: [id], only: 'wrap', wrap: true });
    const gap = { text: '', tone: 'plain' } as const;
    if (offer.kind === 'question') return { ...offer, lines: [...lines.slice(0, 2), gap, ...offer.lines] };
    return { kind: 'report', title, lines: [...lines, gap, ...linesOfReply(offer)] };
  };

  const drill = async (configured: ConfiguredServer): Promise<Reply> => {
    const title = `Drill ${oneLine(configured.registered.name)}`;
    const run = async (): Promise<Reply> => {
      const report = await runDrill(monitor, configured, signal);
      if (report.kind === 'refused') return notice(report.reason, 'warning');
      return { kind: 'report', title, lines: drillLines(report, host.home, configured.registered.project) };
    };
    const plan = monitor.probePlanOf(configured);
    const risk = plan.kind === 'ready' && drillRisk(monitor, configured, plan.target);
    if (!risk) return run();
    const text = `A drill starts four more instances, and ${oneLine(configured.registered.masker.text(risk))}.`;
    return {
      kind: 'question',
      title,
      lines: [{ text, tone: 'warning' }],
      choices: [{ label: 'Drill', dangerous: true, run }],
    };
  };

  return {
    ...readOnlyActions,
    allowProbes: monitor.options.probing === 'never' ? undefined : (serverId) => allowProbes(monitor, serverId),
    restart: forServer(restart),
    drill: monitor.options.probing === 'never' ? undefined : forServer(drill),
    fix: (serverId) => repairs({ serverIds: [serverId] }),
    protect: () => repairs({ only: 'wrap', local: true }),
    undo: async () => {
      const { projects, followAgents, servers, clients } = monitor.options;
      const { proposeUndo } = await import('../../repair/undo.js');
      return proposeUndo(host, { projects: followAgents ? [] : projects, servers, clients });
    },
  };
}
