import { render } from 'ink';
import { Alerts } from './alerts.js';
import { App } from './app.js';
import type { Size } from './draw/panel.js';
import { followFeed } from './follow-feed.js';
import { controlJob, type JobControl, type Terminal } from './job-control.js';
import { Screen, type ScreenOptions } from './screen.js';

export type ShowOptions = ScreenOptions & {
  /** Ring the bell and set the title for a new error. */
  readonly bell: boolean;
  readonly stdin: NodeJS.ReadStream;
  readonly stdout: NodeJS.WriteStream;
  readonly signal: AbortSignal;
};

/** A serial line, or a container started without a size, reports zero. */
const sizeOf = ({ columns, rows }: NodeJS.WriteStream): Size => ({ width: columns || 80, height: rows || 24 });

/** Shows the monitor until the user quits, `signal` aborts or the terminal goes away. It always restores the terminal. */
export async function showScreen(options: ShowOptions): Promise<void> {
  const { feed, bell, now, stdin, stdout, signal } = options;
  if (signal.aborted) return;
  const screen = new Screen(options, sizeOf(stdout));
  const write = (text: string): void => {
    if (stdout.writable) stdout.write(text);
  };
  const alerts = bell ? new Alerts(feed.snapshot(), now, write) : undefined;

  const withTitle = ({ lend, repaint }: Terminal): JobControl =>
    controlJob({
      repaint,
      lend: async (meanwhile) => {
        alerts?.release();
        await lend(meanwhile);
        refresh();
      },
    });
  const app = <App screen={screen} controlJob={stdin === process.stdin ? withTitle : undefined} />;

  let finish: (failure?: { readonly error: unknown }) => void = () => {};
  const finished = new Promise<Parameters<typeof finish>[0]>((resolve) => {
    finish = resolve;
  });
  const leave = (): void => finish();
  // These stay for good: a terminal that has gone fails every later write too, and that must not end the process.
  for (const stream of [stdin, stdout]) stream.on('error', leave);

  const ink = render(app, {
    stdin,
    stdout,
    // Left to itself, Ink draws nothing on a real terminal when CI is set.
    interactive: true,
    alternateScreen: true,
    incrementalRendering: true,
    exitOnCtrlC: false,
    patchConsole: false,
    isScreenReaderEnabled: false,
    maxFps: 60,
  });
  ink.waitUntilExit().then(leave, (error: unknown) => finish({ error }));

  function refresh(): number {
    try {
      alerts?.update(feed.snapshot());
      return screen.refresh();
    } catch (error) {
      finish({ error });
      return 0;
    }
  }
  const resize = (): void => {
    screen.resize(sizeOf(stdout));
    ink.rerender(app);
  };
  const stopFollowing = followFeed(feed, refresh);
  // Ahead of Ink's own listener, which would otherwise draw the old frame at the new size.
  stdout.prependListener('resize', resize).on('close', leave);
  stdin.on('end', leave).on('close', leave);
  signal.addEventListener('abort', leave);

  const failure = await finished;
  stopFollowing();
  stdout.off('resize', resize).off('close', leave);
  stdin.off('end', leave).off('close', leave);
  signal.removeEventListener('abort', leave);
  alerts?.release();
  ink.unmount();
  // Ink leaves raw mode a microtask after it unmounts.
  await new Promise((resolve) => setImmediate(resolve));
  if (failure) throw failure.error;
}
