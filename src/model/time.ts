// Units of time, and moments as text. All but `iso` are in local time.
export const MINUTE_MS = 60_000;
export const DAY_MS = 24 * 60 * MINUTE_MS;

const twoDigits = (amount: number): string => String(amount).padStart(2, '0');

export function iso(time: number): string {
  return new Date(time).toISOString();
}

/** `14:02` or `14:02:10`, and `?` for a number that is no time. */
export function timeOfDay(time: number, { seconds = false } = {}): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return '?';
  return [date.getHours(), date.getMinutes(), ...(seconds ? [date.getSeconds()] : [])].map(twoDigits).join(':');
}

/** `2026-01-31`. */
export function calendarDay(time: number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** `Sat`. */
export function weekday(time: number): string {
  return new Date(time).toDateString().slice(0, 3);
}
