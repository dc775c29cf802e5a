import type { Acceptance } from '../../model/acceptance.js';
import { raiseTimeoutField } from '../shared/limits.js';
import { SDK_CLIENT } from '../shared/typescript-sdk.js';

export const accepts = {
  ...SDK_CLIENT,
  limits: { connect: { ms: 30_000, raise: raiseTimeoutField } },
  http: { ...SDK_CLIENT.http, mendsSessionOn: [404] },
} as const satisfies Acceptance;
