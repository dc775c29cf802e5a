import { valueAt } from '../model/record.js';
import type { Era } from './eras.js';

/** A list with more pages than this is taken never to end. */
export const MAX_PAGES = 2000;

/**
 * The cursor of the page after this result, or undefined at the end of the list. Older servers end a list with an empty
 * cursor; since 2026-07-28 that is a cursor like any other.
 */
export function nextCursorOf(result: unknown, era: Era | undefined): string | undefined {
  const cursor = valueAt(result, 'nextCursor');
  return typeof cursor === 'string' && (cursor !== '' || era === 'stateless') ? cursor : undefined;
}
