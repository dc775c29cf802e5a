import { MINUTE_MS } from './time.js';

/** Never finer than a minute, so that a quiet screen is drawn once a minute. */
export function age(at: string, now: number): string {
  const then = Date.parse(at);
  // Counted in clock minutes, so that every age changes in the same frame as the header's clock.
  const minutes = now - then < MINUTE_MS ? 0 : Math.floor(now / MINUTE_MS) - Math.floor(then / MINUTE_MS);
  if (Number.isNaN(then)) return '?';
  if (minutes < 1) return '<1m';
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

export function ago(at: string, now: number): string {
  const passed = age(at, now);
  return passed === '<1m' ? 'just now' : `${passed} ago`;
}
