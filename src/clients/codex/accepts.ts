import type { Acceptance, StartLimits } from '../../model/acceptance.js';
import type { UnknownRecord } from '../../model/record.js';
import { withConnectLimit } from '../shared/limits.js';

const connect = { ms: 30_000, raise: (ms: number) => `set startup_timeout_sec = ${ms / 1000} in its entry` };

const firstTurn = { ms: 1000, raise: () => 'set required = true in its entry' };

export const accepts: Acceptance = {
  confirmed: true,
  versions: 'any',
  needsToolsCapability: false,
  faults: { 'no-name': 'server', 'no-schema': 'server', mistyped: 'server', 'app-only': 'tool' },
  readsLaterPages: true,
  failsOnDiscoverExit: false,
  listsAgain: false,
  limits: { connect, firstTurn },
  http: {
    mendsSessionOn: [404],
    logsInOn: [401],
    retriesWhenBusy: true,
    followsOtherOrigins: false,
    fallsBackToSse: false,
  },
};

export function limitsOf({
  required,
  startup_timeout_sec: seconds,
  startup_timeout_ms: ms,
}: UnknownRecord): StartLimits {
  const limit = seconds === undefined ? Number(ms) : Number(seconds) * 1000;
  return withConnectLimit(required === true ? { connect } : { connect, firstTurn }, limit);
}
