// Stands in for vitest when the benchmarks borrow the tests' set-up code.
import { setTimeout as delay } from 'node:timers/promises';

const cleanUps = [];

export const onTestFinished = (action) => cleanUps.push(action);
export const expect = undefined;

export async function cleanUp() {
  while (cleanUps.length > 0) await cleanUps.pop()();
  // Wait for the killed processes to end, so that they do not slow the next benchmark.
  await delay(500);
}
