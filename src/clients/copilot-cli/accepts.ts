import type { Acceptance } from '../../model/acceptance.js';

export const accepts: Acceptance = {
  confirmed: true,
  versions: 'any',
  needsToolsCapability: false,
  faults: { 'no-name': 'server' },
  readsLaterPages: true,
  failsOnDiscoverExit: true,
  listsAgain: true,
  limits: { connect: { ms: 60_000, raise: (ms) => `set "timeout": ${ms} in its entry, which is in milliseconds` } },
  http: { mendsSessionOn: [404], retriesStart: true, logsInOn: [401], redirects: 'any-origin' },
};
