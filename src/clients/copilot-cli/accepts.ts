import type { Acceptance } from '../../model/acceptance.js';

export const accepts: Acceptance = {
  confirmed: true,
  versions: 'any',
  needsToolsCapability: false,
  faults: { 'no-name': 'tool' },
  readsLaterPages: true,
  failsOnDiscoverExit: true,
  listsAgain: true,
  listsAtNextTurn: true,
  // An entry's `timeout` limits only its calls.
  limits: { connect: { ms: 60_000 } },
  http: {
    mendsSessionOn: [404],
    logsInOn: [401],
    retriesWhenBusy: true,
    followsOtherOrigins: true,
    fallsBackToSse: false,
  },
};
