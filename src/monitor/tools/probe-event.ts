import type { RawEvent } from '../../model/observations.js';
import type { Probe } from '../../model/snapshot.js';
import { count, oneLine } from '../../model/text.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import type { ProbeOutcome } from './prober.js';

const LISTED_BY = { live: 'the live instance', copy: 'a probe', remote: 'the server' } as const;

/** The log's line for a finished probe. There is one for each failure and each change of state. */
export function probeEvent(
  { registered }: ConfiguredServer,
  before: Probe,
  { probe, list, remedy }: ProbeOutcome,
  at: number,
): RawEvent | undefined {
  const failed = probe.state === 'failed';
  if (probe === before || probe.state === 'skipped' || (probe.state === before.state && !failed)) return undefined;
  const about = { at, server: oneLine(registered.name), serverId: registered.id, source: 'probe' } as const;
  if (probe.state === 'ok' && list) {
    const message = `${LISTED_BY[list.source]} lists ${count(list.tools.length, 'tool')}`;
    return { ...about, kind: 'listed', severity: 'info', message };
  }
  return {
    ...about,
    kind: failed ? 'probe-failed' : probe.state,
    severity: failed ? 'error' : 'info',
    message: probe.message ?? '',
    cause: probe.cause,
    remedy,
  };
}
