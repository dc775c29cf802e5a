import type { Acceptance, StartLimits } from '../../model/acceptance.js';
import type { ConfigEntry } from '../../model/config-entry.js';
import { raiseTimeoutField, withConnectLimit } from '../shared/limits.js';
import { SDK_CLIENT } from '../shared/typescript-sdk.js';

const raise = (ms: number): string => `set "discoveryTimeoutMs": ${ms} in its entry`;
const MAX_DISCOVERY_MS = 300_000;

export const accepts = {
  ...SDK_CLIENT,
  needsToolsCapability: false,
  listsAgain: false,
  restartsAfterTimeout: true,
  limits: { connect: { ms: 30_000, raise } },
  http: {
    ...SDK_CLIENT.http,
    fallsBackToSse: false,
    asksFor: { http: '"httpUrl" in place of "url"', sse: '"url" in place of "httpUrl"' },
  },
} as const satisfies Acceptance;

export function limitsOf({ raw, written }: ConfigEntry, isEarly: boolean): StartLimits {
  if (isEarly) return withConnectLimit({ connect: { ms: 60_000, raise: raiseTimeoutField } }, raw.timeout);
  const limits = written?.transport === 'stdio' ? accepts.limits : { connect: { ms: 5000, raise } };
  const { discoveryTimeoutMs: ms } = raw;
  return withConnectLimit(limits, typeof ms === 'number' && Math.min(ms, MAX_DISCOVERY_MS));
}
