// In raw mode the terminal no longer stops us on Ctrl-Z, so we hand it back and stop ourselves.

/** Restores the terminal, runs `meanwhile`, then takes it again and draws everything. */
export type Lend = (meanwhile: () => void) => Promise<void>;

export type JobControl = { readonly suspend: () => void; readonly stop: () => void };

/** A resize that is undone before we look leaves the size as it was and the screen spoiled. */
const RESIZE_SETTLES = 150;

export function controlJob(repaint: () => void, lendTerminal: Lend): JobControl {
  let lent = false;
  let stopped = false;
  let settling: NodeJS.Timeout | undefined;

  const lend = (meanwhile: () => void): void => {
    if (lent) return;
    lent = true;
    unlisten();
    void lendTerminal(meanwhile).finally(() => {
      lent = false;
      if (stopped) return;
      listen();
      // While we were stopped, news of a resize went to the shell.
      process.kill(process.pid, 'SIGWINCH');
    });
  };
  const handlers = Object.entries({
    SIGTSTP: () => lend(() => process.kill(process.pid, 'SIGTSTP')),
    // After a SIGSTOP, which cannot be caught, the shell has changed the terminal's mode and drawn over us.
    SIGCONT: () => lend(() => {}),
    SIGWINCH: () => {
      clearTimeout(settling);
      settling = setTimeout(repaint, RESIZE_SETTLES);
    },
  });
  function listen(): void {
    for (const [signal, handler] of handlers) process.on(signal, handler);
  }
  function unlisten(): void {
    clearTimeout(settling);
    for (const [signal, handler] of handlers) process.off(signal, handler);
  }

  listen();
  return {
    // The whole group, as the terminal would do: under `npm start` the shell is waiting for npm, not for us.
    suspend: () => lend(() => process.kill(0, 'SIGTSTP')),
    stop: () => {
      stopped = true;
      unlisten();
    },
  };
}
