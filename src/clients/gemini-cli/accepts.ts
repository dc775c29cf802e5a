import type { Acceptance, Wait } from '../../model/acceptance.js';
import { SDK_CLIENT } from '../shared/typescript-sdk.js';

const CONNECT: Wait = { ms: 600_000, raise: (ms) => `set "timeout": ${ms} in its entry, which is in milliseconds` };

export const accepts: Acceptance = {
  ...SDK_CLIENT,
  readsLaterPages: false,
  limits: { connect: CONNECT },
  http: { ...SDK_CLIENT.http, redirects: 'same-origin' },
};
