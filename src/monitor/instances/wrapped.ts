// Ties wrappers and their journal events to servers.
import type { WrapperEvent, WrapperIdentity } from '../../model/journal.js';
import type { ProcessRow } from '../../model/process.js';
import type { Severity } from '../../model/rules.js';
import { oneLine } from '../../model/text.js';
import type { ProcessTable } from '../../os/process-table.js';
import type { RawEvent } from '../../model/observations.js';
import type { Wrapper } from '../../supervisor/reader/wrappers.js';
import { instanceOf } from './process-tree.js';
import { answersTo, type ConfiguredServer } from '../config/configured-server.js';
import type { TrackingPass } from './tracking-pass.js';

const SEVERITY: Readonly<Record<WrapperEvent['kind'], Severity>> = {
  started: 'info',
  exited: 'warning',
  'start-failed': 'error',
  stopped: 'info',
  restarted: 'info',
  unresponsive: 'error',
  responsive: 'info',
  'stdout-noise': 'warning',
  dropped: 'info',
  oversize: 'warning',
  ended: 'info',
};

/** The server that a wrapper belongs to, when no agent's process tree has said so. */
export function serverOfWrapper(
  { name, cwd }: WrapperIdentity,
  configuredServers: readonly ConfiguredServer[],
): ConfiguredServer | undefined {
  return configuredServers.find(
    ({ registered }) =>
      answersTo(registered, name) &&
      registered.configs.some(
        ({ project, winner }) =>
          project === cwd || (winner?.launch?.transport === 'stdio' && winner.launch.cwd === cwd),
      ),
  );
}

/** The process that started a wrapper, if that very one still runs. */
export function liveParentOf({ parentPid, startedAt }: WrapperIdentity, table: ProcessTable): ProcessRow | undefined {
  const parent = table.get(parentPid);
  return parent && parent.startedAt <= startedAt ? parent : undefined;
}

/** Adds the instances of wrappers whose agent is not recognised. `agentPids` are the recognised agents. */
export function trackUnmatchedWrappers(
  all: readonly Wrapper[],
  agentPids: ReadonlySet<number>,
  configuredServers: readonly ConfiguredServer[],
  table: ProcessTable,
  pass: TrackingPass,
): void {
  const placed = new Set(
    configuredServers.flatMap((configured) => pass.resultFor(configured).instances.map(({ wrapper }) => wrapper?.id)),
  );
  for (const wrapper of all) {
    const configured =
      wrapper.ended || placed.has(wrapper.id) ? undefined : serverOfWrapper(wrapper, configuredServers);
    const row = wrapper.alive ? table.get(wrapper.pid) : undefined;
    const parent = liveParentOf(wrapper, table);
    if (configured && row)
      pass.resultFor(configured).instances.push(instanceOf(row, table, pass.wrappers, 'mcptether'));
    if (!configured || wrapper.alive || !parent || agentPids.has(parent.pid)) continue;
    // Ending every `node` by name ends the supervisor too, and then nothing brings the server back.
    const replaced = all.some(
      (other) => other.name === wrapper.name && other.parentPid === parent.pid && other.startedAt > wrapper.startedAt,
    );
    if (!replaced) pass.resultFor(configured).missingInstances.push({ kind: 'lost', agentPid: parent.pid });
  }
}

export function rawEventOf(
  wrapper: WrapperIdentity,
  { at, kind, message, cause, remedy }: WrapperEvent,
  { registered }: ConfiguredServer,
): RawEvent {
  return {
    at,
    server: oneLine(registered.name),
    serverId: registered.id,
    owner: wrapper.id,
    kind,
    source: 'wrapper',
    severity: SEVERITY[kind],
    // The wrapper cannot tell which of its variables are the entry's, so we mask once more.
    message: oneLine(registered.masker.text(message), 300),
    cause,
    remedy: remedy && registered.masker.text(remedy),
    death: kind === 'exited' || kind === 'start-failed',
  };
}
