import type { Acceptance } from '../../model/acceptance.js';
import { raiseTimeoutField } from '../shared/limits.js';
import { SDK_CLIENT } from '../shared/typescript-sdk.js';

export const accepts = {
  ...SDK_CLIENT,
  faults: { ...SDK_CLIENT.faults, 'output-schema': 'server' },
  readsLaterPages: false,
  limits: { connect: { ms: 600_000, raise: raiseTimeoutField } },
  http: {
    ...SDK_CLIENT.http,
    followsOtherOrigins: false,
    asksFor: { http: '"type": "http"', sse: '"url" with "type": "sse"' },
  },
} as const satisfies Acceptance;
