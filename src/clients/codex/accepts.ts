import type { Acceptance, Wait } from '../../model/acceptance.js';

const CONNECT: Wait = { ms: 30_000, raise: (ms) => `set startup_timeout_sec = ${ms / 1000} in its entry` };

const FIRST_TURN: Wait = { ms: 1000, raise: () => 'set required = true in its entry' };

export const accepts: Acceptance = {
  confirmed: true,
  versions: 'any',
  needsToolsCapability: false,
  faults: { 'no-name': 'server', 'no-schema': 'server' },
  readsLaterPages: true,
  failsOnDiscoverExit: false,
  listsAgain: false,
  limits: { connect: CONNECT, firstTurn: FIRST_TURN },
  http: { mendsSessionOn: [404], retriesStart: true, logsInOn: [401], redirects: 'same-origin' },
};
