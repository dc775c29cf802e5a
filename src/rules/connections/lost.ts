import type { Cause } from '../../model/cause.js';
import type { LinkFault } from '../rule.js';
import { MAX_FAILED_STARTS } from '../supervised.js';
import type { Link } from './link.js';

/** Neither a new process nor a server that answers again cures these. */
const LOGIN_CAUSES: readonly (Cause | undefined)[] = ['login-needed', 'token-rejected'];
/** One time-out may be a slow tool's, and one HTTP 400 a bad request's. */
const MAX_STUCK_TRIES = 5;

/** A wrapper replaces a process that is silent or fails its checks, and the next one has a new session. */
function isBeingReplaced({ wrapper }: Link): boolean {
  const status = wrapper?.answering ? wrapper.status : undefined;
  if (!status) return false;
  return status.state !== 'up' || (status.evidence?.failures?.checks ?? 0) > 0;
}

/** Whether enough calls to the present process have come to nothing. */
function isStuck({ log, instance, wrapper, isRemote, subject }: Link): boolean {
  // Whoever runs a remote server may mend it at any time.
  if (isRemote || subject.isRemote || !log?.stuck) return false;
  // Nothing will wake a stopped process, so one call that it left waiting is enough.
  if (!wrapper && instance?.state === 'unresponsive') return true;
  return log.stuck.tries >= MAX_STUCK_TRIES && log.stuck.since > (wrapper?.status?.since ?? 0);
}

/** Whether a broken connection will stay broken until someone acts. A time-out or an outage may pass by itself. */
export function isLost(link: Link, { mends, state, finding }: LinkFault): boolean {
  if (mends) return false;
  if (state === 'unresponsive' || state === 'unreachable' || finding?.rule === 'unresponsive') {
    if (LOGIN_CAUSES.includes(finding?.cause)) return true;
    if (!isBeingReplaced(link)) return finding?.cause === 'session-expired' || isStuck(link);
    return (link.wrapper?.status?.failedStarts ?? 0) >= MAX_FAILED_STARTS;
  }
  const failedStarts = link.wrapper?.status?.failedStarts ?? 0;
  // A wrapper never stops trying, so a server under it is lost once it has failed to start several times in a row.
  return state === 'restarting' || failedStarts > 0 ? failedStarts >= MAX_FAILED_STARTS : true;
}
