import type { StartLimits, Wait } from '../../model/acceptance.js';

/** The client's limits, with the start-up limit that the user has set, if that is a usable number. */
export function withConnectLimit(limits: StartLimits & { readonly connect: Wait }, ms: unknown): StartLimits {
  return typeof ms === 'number' && ms > 0 ? { ...limits, connect: { ...limits.connect, ms } } : limits;
}

export const raiseTimeoutField = (ms: number): string => `set "timeout": ${ms} in its entry, which is in milliseconds`;
