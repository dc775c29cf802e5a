import type { Clock } from './session/ports.js';

/** A timer that fires this late is taken to have been delayed by a suspend. */
const SUSPEND_THRESHOLD = 5000;
/** The longest delay that `setTimeout` accepts. */
const MAX_TIMER = 2 ** 31 - 1;

const now = (): number => process.uptime() * 1000;

/**
 * The real clock. A timer that a suspend has delayed starts over once, so that a server is not blamed for the time
 * asleep.
 */
export const systemClock: Clock = {
  now,
  after(ms, run) {
    let timer: NodeJS.Timeout;
    const arm = (mayRepeat: boolean): void => {
      const due = now() + ms;
      timer = setTimeout(
        () => (mayRepeat && now() - due > SUSPEND_THRESHOLD ? arm(false) : run()),
        Math.min(ms, MAX_TIMER),
      );
    };
    arm(true);
    return () => clearTimeout(timer);
  },
};
