import { valueAt } from '../../model/record.js';
import { oneLine } from '../../model/text.js';
import { sizeOf } from '../../protocol/bytes.js';
import { errorTextOf, type RpcReply, resultOf } from '../../protocol/message.js';
import type { Handshake } from './handshake.js';
import type { OwnRequests } from './own-requests.js';
import type { Cancel, SessionPorts } from './ports.js';
import { formatDuration, formatSize } from './error-messages.js';

const MAX_PAGES = 1000;
const MAX_BYTES = 32 * 1024 * 1024;

export type ToolListResult =
  | { readonly kind: 'listed'; readonly tools: readonly unknown[] }
  | { readonly kind: 'failed'; readonly message: string };

type ListingParts = {
  readonly handshake: Handshake;
  readonly own: OwnRequests;
  readonly ports: SessionPorts;
  readonly isOpen: () => boolean;
};

/** Asks the live server for every page of its tools, on behalf of a monitor. */
export function listTools(parts: ListingParts, timeout: number, done: (listing: ToolListResult) => void): void {
  const { handshake, own, ports, isOpen } = parts;
  if (!isOpen()) return done({ kind: 'failed', message: 'the server is restarting' });
  if (!handshake.isComplete) return done({ kind: 'failed', message: 'the client has not finished its handshake' });
  const pages: unknown[][] = [];
  const cursors = new Set<string>();
  let bytes = 0;
  let forget: Cancel | undefined;
  const stopTimer = ports.clock.after(timeout, () => fail(`no answer to tools/list within ${formatDuration(timeout)}`));

  function finish(listing: ToolListResult): void {
    stopTimer();
    forget?.();
    done(listing);
  }

  function fail(message: string): void {
    finish({ kind: 'failed', message });
  }

  function read(reply: RpcReply | undefined): void {
    if (!reply || !isOpen()) return fail('the server ended during tools/list');
    if (reply.failed && !handshake.hasTools) return finish({ kind: 'listed', tools: [] });
    if (reply.failed) return fail(`tools/list failed: ${oneLine(ports.mask(errorTextOf(reply)), 300)}`);
    const result = resultOf(reply);
    const [tools, cursor] = [valueAt(result, 'tools'), valueAt(result, 'nextCursor')];
    if (!Array.isArray(tools)) return fail('the answer to tools/list has no list of tools');
    pages.push(tools);
    bytes += sizeOf(reply.bytes);
    if (bytes > MAX_BYTES) return fail(`tools/list is over ${formatSize(MAX_BYTES)}`);
    if (typeof cursor !== 'string') return finish({ kind: 'listed', tools: pages.flat() });
    if (cursors.has(cursor) || pages.length >= MAX_PAGES) return fail('the pages of tools/list never end');
    cursors.add(cursor);
    forget = own.ask(handshake.ownRequest('tools/list', { cursor }), read);
  }

  forget = own.ask(handshake.ownRequest('tools/list'), read);
}
