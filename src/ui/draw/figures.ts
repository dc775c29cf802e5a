// Times and amounts in a few cells. A saved snapshot may have been edited, so any number may be odd.
import { dim, type Row, span } from './row.js';

export const MINUTE = 60_000;
const MONTHS = ['Jan', 'Feb', 'Mar', 'Apr', 'May', 'Jun', 'Jul', 'Aug', 'Sep', 'Oct', 'Nov', 'Dec'];
const LEVELS = '▁▂▃▄▅▆▇';

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(value, most));
}

/** Never finer than a minute, so that a quiet screen is drawn once a minute. */
export function age(at: string, now: number): string {
  const then = Date.parse(at);
  // As read off the clock, so that every age moves on in the frame that the clock needs anyway.
  const minutes = now - then < MINUTE ? 0 : Math.floor(now / MINUTE) - Math.floor(then / MINUTE);
  if (Number.isNaN(then)) return '?';
  if (minutes < 1) return '<1m';
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

export function ago(at: string, now: number): string {
  const passed = age(at, now);
  return passed === '<1m' ? 'just now' : `${passed} ago`;
}

export function clock(time: number, seconds = false): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return '?';
  const parts = [date.getHours(), date.getMinutes(), date.getSeconds()].slice(0, seconds ? 3 : 2);
  return parts.map((part) => String(part).padStart(2, '0')).join(':');
}

export function day(time: number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? '?' : `${MONTHS[date.getMonth()]} ${date.getDate()}`;
}

export function bytes(amount: number): string {
  const mebibytes = Math.max(0, amount) / 2 ** 20;
  if (mebibytes < 999.5) return `${Math.round(mebibytes)}M`;
  return `${(mebibytes / 1024).toFixed(mebibytes < 9.95 * 1024 ? 1 : 0)}G`;
}

export function percent(amount: number): string {
  return `${Math.round(Math.max(0, amount))}%`;
}

export function duration(milliseconds: number): string {
  return milliseconds < 999.5 ? `${Math.round(milliseconds)}ms` : `${(milliseconds / 1000).toFixed(1)}s`;
}

/** The latest values, scaled to their peak or to `floor`, so that noise near zero stays flat. */
export function sparkline(values: readonly number[], cells: number, floor: number): string {
  const shown = values.slice(-cells);
  const peak = Math.max(floor, ...shown);
  return shown.map((value) => LEVELS[Math.round((value / peak) * (LEVELS.length - 1))] ?? '▁').join('');
}

/** Full only when nothing is missing, and empty only when everything is. */
export function bar(part: number, whole: number, cells: number, style: 'good' | 'warning' | 'error'): Row {
  const share = whole > 0 ? Math.round((part / whole) * cells) : 0;
  const filled = clamp(share, part > 0 ? 1 : 0, part < whole ? cells - 1 : cells);
  return [span('━'.repeat(filled), style), dim('╌'.repeat(Math.max(0, cells - filled)))];
}
