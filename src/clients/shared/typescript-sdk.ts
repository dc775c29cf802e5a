import type { Acceptance } from '../../model/acceptance.js';

/** The protocol versions that version 1 of the TypeScript SDK takes. A test holds them against the SDK's own list. */
export const SDK_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'];

/** What a client gets from the TypeScript SDK, which checks a whole page of tools against one schema. */
export const SDK_CLIENT = {
  confirmed: true,
  versions: SDK_VERSIONS,
  needsToolsCapability: true,
  faults: { 'no-name': 'server', 'no-schema': 'server', 'not-object': 'server', 'sdk-schema': 'server' },
  readsLaterPages: true,
  failsOnDiscoverExit: false,
  listsAgain: true,
  limits: {},
  http: {
    mendsSessionOn: [],
    logsInOn: [401],
    retriesWhenBusy: false,
    followsOtherOrigins: true,
    fallsBackToSse: true,
  },
} as const satisfies Acceptance;

/** The desktop apps cannot be run in a test. They are taken to be as strict as the SDK, and lenient over HTTP. */
export const UNCONFIRMED_CLIENT: Acceptance = {
  ...SDK_CLIENT,
  confirmed: false,
  versions: ['2026-07-28', ...SDK_VERSIONS],
  http: {
    ...SDK_CLIENT.http,
    mendsSessionOn: [404],
    logsInOn: [401, 403],
    retriesWhenBusy: true,
    triesHttpForSse: true,
  },
};
