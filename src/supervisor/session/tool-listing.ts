import { valueAt } from '../../model/record.js';
import { oneLine } from '../../model/text.js';
import { sizeOf } from '../../protocol/bytes.js';
import { errorTextOf, type Reply, resultOf } from '../../protocol/message.js';
import type { Agreement } from './agreement.js';
import type { OwnRequests } from './own-requests.js';
import type { Cancel, Ports } from './ports.js';
import { duration, size } from './wording.js';

const MOST_PAGES = 1000;
const MOST_BYTES = 32 * 1024 * 1024;

export type Listing =
  | { readonly kind: 'listed'; readonly tools: readonly unknown[] }
  | { readonly kind: 'failed'; readonly message: string };

type ListingParts = {
  readonly agreement: Agreement;
  readonly own: OwnRequests;
  readonly ports: Ports;
  readonly isOpen: () => boolean;
};

/** Asks the live server for every page of its tools, on behalf of a monitor. */
export function listTools(parts: ListingParts, timeout: number, done: (listing: Listing) => void): void {
  const { agreement, own, ports, isOpen } = parts;
  if (!isOpen()) return done({ kind: 'failed', message: 'the server is restarting' });
  if (!agreement.isSettled) return done({ kind: 'failed', message: 'the client has not finished its handshake' });
  const pages: unknown[][] = [];
  const cursors = new Set<string>();
  let bytes = 0;
  let forget: Cancel | undefined;
  const stopTimer = ports.clock.after(timeout, () => fail(`no answer to tools/list within ${duration(timeout)}`));

  function finish(listing: Listing): void {
    stopTimer();
    forget?.();
    done(listing);
  }

  function fail(message: string): void {
    finish({ kind: 'failed', message });
  }

  function read(reply: Reply | undefined): void {
    if (!reply || !isOpen()) return fail('the server ended during tools/list');
    if (reply.failed && !agreement.hasTools) return finish({ kind: 'listed', tools: [] });
    if (reply.failed) return fail(`tools/list failed: ${oneLine(ports.mask(errorTextOf(reply)), 300)}`);
    const result = resultOf(reply);
    const [tools, cursor] = [valueAt(result, 'tools'), valueAt(result, 'nextCursor')];
    if (!Array.isArray(tools)) return fail('the answer to tools/list has no list of tools');
    pages.push(tools);
    bytes += sizeOf(reply.bytes);
    if (bytes > MOST_BYTES) return fail(`tools/list is over ${size(MOST_BYTES)}`);
    if (typeof cursor !== 'string') return finish({ kind: 'listed', tools: pages.flat() });
    if (cursors.has(cursor) || pages.length >= MOST_PAGES) return fail('the pages of tools/list never end');
    cursors.add(cursor);
    forget = own.ask(agreement.question('tools/list', { cursor }), read);
  }

  forget = own.ask(agreement.question('tools/list'), read);
}
