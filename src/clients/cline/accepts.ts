import type { Acceptance } from '../../model/acceptance.js';
import { SDK_CLIENT } from '../shared/typescript-sdk.js';

const raise = (ms: number): string => `set "timeout": ${ms / 1000} in its entry, which is in seconds`;

/** For stdio servers Cline has a client of its own, which checks far less than the SDK. */
export const accepts = {
  ...SDK_CLIENT,
  versions: 'any',
  needsToolsCapability: false,
  faults: { 'no-name': 'tool', 'no-schema': 'tool' },
  readsLaterPages: false,
  failsOnNoise: true,
  listsAgain: false,
  limits: { connect: { ms: 10_000, raise } },
  http: {
    ...SDK_CLIENT.http,
    fallsBackToSse: false,
    asksFor: { http: '"type": "streamableHttp"', sse: '"type": "sse"' },
  },
} as const satisfies Acceptance;
