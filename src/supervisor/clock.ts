import type { Clock } from './session/ports.js';

/** A timer this late has slept through a suspend. */
const OVERSLEPT = 5000;
const MAX_TIMER = 2 ** 31 - 1;

const now = (): number => process.uptime() * 1000;

/** Time during which the machine was asleep is not held against a server. */
export const systemClock: Clock = {
  now,
  after(ms, run) {
    let timer: NodeJS.Timeout;
    const arm = (mayRepeat: boolean): void => {
      const due = now() + ms;
      timer = setTimeout(() => (mayRepeat && now() - due > OVERSLEPT ? arm(false) : run()), Math.min(ms, MAX_TIMER));
    };
    arm(true);
    return () => clearTimeout(timer);
  },
};
