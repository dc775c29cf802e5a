import type { Cause } from '../../model/cause.js';
import type { LinkFault } from '../rule.js';
import { MAX_FAILED_STARTS } from '../supervised.js';
import type { Link } from './link.js';

/** A server that answers again does not cure these. */
const LASTING_CAUSES: readonly (Cause | undefined)[] = ['login-needed', 'token-rejected', 'session-expired'];

/** Whether a broken connection will stay broken until someone acts. A time-out or an outage may pass by itself. */
export function isLost({ wrapper }: Link, { mends, state, finding }: LinkFault): boolean {
  if (mends) return false;
  if (state === 'unresponsive' || state === 'unreachable') return LASTING_CAUSES.includes(finding?.cause);
  const failedStarts = wrapper?.status?.failedStarts ?? 0;
  // A wrapper never stops trying, so a server under it is lost once it has failed to start several times in a row.
  return state === 'restarting' || failedStarts > 0 ? failedStarts >= MAX_FAILED_STARTS : true;
}
