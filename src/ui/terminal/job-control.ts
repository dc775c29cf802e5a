// In raw mode the terminal does not stop us on Ctrl-Z, so we hand it back and stop ourselves.

/** Restores the terminal, runs `whileReleased`, then takes it again and draws everything. */
type ReleaseTerminal = (whileReleased: () => void) => Promise<void>;

export type JobControl = { readonly suspend: () => void; readonly stop: () => void };

export function controlJob(releaseTerminal: ReleaseTerminal): JobControl {
  let released = false;
  let stopped = false;

  const release = (whileReleased: () => void): void => {
    if (released) return;
    released = true;
    unlisten();
    void releaseTerminal(whileReleased).finally(() => {
      released = false;
      if (stopped) return;
      listen();
      // If the terminal was resized while we were stopped, the signal went to the shell.
      process.kill(process.pid, 'SIGWINCH');
    });
  };
  const handlers = Object.entries({
    SIGTSTP: () => release(() => process.kill(process.pid, 'SIGTSTP')),
    // After a SIGSTOP, which cannot be caught, the shell has changed the terminal's mode and drawn over us.
    SIGCONT: () => release(() => {}),
  });
  function listen(): void {
    for (const [signal, handler] of handlers) process.on(signal, handler);
  }
  function unlisten(): void {
    for (const [signal, handler] of handlers) process.off(signal, handler);
  }

  listen();
  return {
    // The whole group, as the terminal would do: under `npm start` the shell is waiting for npm, not for us.
    suspend: () => release(() => process.kill(0, 'SIGTSTP')),
    stop: () => {
      stopped = true;
      unlisten();
    },
  };
}
