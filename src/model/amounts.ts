// Durations and sizes as text. The `format` forms are for sentences, and the `short` ones for a table's cells.

/** `180 ms`, `2.5 s`, `120 s`. It stays in seconds, as the limits that it often quotes are given. */
export function formatDuration(ms: number): string {
  return ms < 999.5 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(ms < 9950 ? 1 : 0))} s`;
}

/** For a time that may be long: `2.5 s`, `3 min 20 s`, `7 h 5 min`. */
export function formatLongDuration(ms: number): string {
  if (ms < 59_500) return formatDuration(ms);
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** `<1ms`, `30ms`, `2.5s`. */
export function shortDuration(ms: number): string {
  if (ms < 1) return '<1ms';
  return ms < 999.5 ? `${Math.round(ms)}ms` : `${(ms / 1000).toFixed(ms < 99_950 ? 1 : 0)}s`;
}

/** `512 bytes`, `64 KiB`, `1.5 MiB`. */
export function formatSize(bytes: number): string {
  const [unit, name] = bytes >= 1 << 20 ? [1 << 20, 'MiB'] : bytes >= 1 << 10 ? [1 << 10, 'KiB'] : [1, 'bytes'];
  return `${Number((bytes / unit).toFixed(1))} ${name}`;
}
