import { setImmediate } from 'node:timers/promises';

/** Half a frame at 60 Hz. */
const SLICE_MS = 8;

/**
 * Returns a function to await between pieces of synchronous work. Once they have held the event loop for a slice, it
 * lets key presses and signals through. An ordinary `await` does not: it continues before any input is read.
 */
export function timeSlice(): () => Promise<void> {
  let since = performance.now();
  return async () => {
    if (performance.now() - since < SLICE_MS) return;
    await setImmediate();
    since = performance.now();
  };
}

/** Maps one item after another, and lets input through between slices. */
export async function mapInSlices<T, U>(items: Iterable<T>, map: (item: T) => U | Promise<U>): Promise<U[]> {
  const pause = timeSlice();
  const mapped: U[] = [];
  for (const item of items) {
    mapped.push(await map(item));
    await pause();
  }
  return mapped;
}
