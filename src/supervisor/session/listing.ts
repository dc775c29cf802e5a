import { formatDuration, formatSize } from '../../model/amounts.js';
import { valueAt } from '../../model/record.js';
import { oneLine } from '../../model/text.js';
import { sizeOf } from '../../protocol/bytes.js';
import { errorTextOf, type RpcReply, resultOf } from '../../protocol/message.js';
import { MAX_PAGES, nextCursorOf } from '../../protocol/paging.js';
import type { SessionParts } from './parts.js';
import { type CachedAnswer, LISTS, type ListMethod } from './list-cache.js';
import type { Cancel } from './ports.js';

const MAX_BYTES = 32 * 1024 * 1024;

type FailedListing = { readonly kind: 'failed'; readonly message: string };

export type ListResult =
  | { readonly kind: 'listed'; readonly items: readonly unknown[]; readonly pages: readonly CachedAnswer[] }
  | FailedListing;

export type ToolListResult = { readonly kind: 'listed'; readonly tools: readonly unknown[] } | FailedListing;

/** Asks the live server for every page of a list. */
export function listAll(
  parts: SessionParts,
  method: ListMethod,
  timeout: number,
  done: (listing: ListResult) => void,
): void {
  const { handshake, own, ports, lifecycle } = parts;
  const { field } = LISTS[method];
  const isOpen = (): boolean => lifecycle.phase.kind === 'open';
  if (!isOpen()) return done({ kind: 'failed', message: 'the server is restarting' });
  if (!handshake.isComplete) return done({ kind: 'failed', message: 'the client has not finished its handshake' });
  const pages: CachedAnswer[] = [];
  const items: unknown[][] = [];
  let bytes = 0;
  let forget: Cancel | undefined;
  const stopTimer = ports.clock.after(timeout, () => fail(`no answer to ${method} within ${formatDuration(timeout)}`));

  function finish(listing: ListResult): void {
    stopTimer();
    forget?.();
    done(listing);
  }

  function fail(message: string): void {
    finish({ kind: 'failed', message });
  }

  function read(cursor: string | null, reply: RpcReply | undefined): void {
    if (!reply || !isOpen()) return fail(`the server ended during ${method}`);
    if (reply.failed && !handshake.offers(LISTS[method].capability))
      return finish({ kind: 'listed', items: [], pages: [{ method, cursor, failed: true, bytes: reply.bytes }] });
    if (reply.failed) return fail(`${method} failed: ${oneLine(ports.mask(errorTextOf(reply)), 300)}`);
    const result = resultOf(reply);
    const page = valueAt(result, field);
    const next = nextCursorOf(result, handshake.era.kind === 'stateless' ? 'stateless' : 'legacy');
    if (!Array.isArray(page)) return fail(`the answer to ${method} has no list of ${field}`);
    items.push(page);
    pages.push({ method, cursor, failed: false, bytes: reply.bytes });
    bytes += sizeOf(reply.bytes);
    if (bytes > MAX_BYTES) return fail(`${method} is over ${formatSize(MAX_BYTES)}`);
    if (next === undefined) return finish({ kind: 'listed', items: items.flat(), pages });
    if (pages.some((seen) => seen.cursor === next) || pages.length >= MAX_PAGES)
      return fail(`the pages of ${method} never end`);
    ask(next);
  }

  function ask(cursor: string | null): void {
    const request = handshake.ownRequest(method, cursor === null ? undefined : { cursor });
    forget = own.ask(request, (reply) => read(cursor, reply));
  }

  ask(null);
}
