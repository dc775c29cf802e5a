import { render } from 'ink';
import { Alerts } from './alerts.js';
import { App, type Terminal } from './app.js';
import { followFeed } from './follow-feed.js';
import { closeAtExitIfHungUp } from './hung-up-terminal.js';
import { controlJob } from './job-control.js';
import { LineWriter, sizeOf } from './line-writer.js';
import { Screen, type ScreenOptions } from './screen.js';

export type ShowOptions = ScreenOptions & {
  /** Ring the bell and set the title for a new error. */
  readonly bell: boolean;
  readonly stdin: NodeJS.ReadStream;
  readonly stdout: NodeJS.WriteStream;
  readonly signal: AbortSignal;
};

type Failure = { readonly error: unknown };

/** Shows the monitor until the user quits, `signal` aborts or the terminal goes away. It always restores the terminal. */
export async function showScreen(options: ShowOptions): Promise<void> {
  const { feed, bell, now, stdin, stdout, signal } = options;
  if (signal.aborted) return;
  // Only this process's own terminal has a shell behind it, and descriptors that Node looks after.
  const own = stdin === process.stdin;
  if (own) closeAtExitIfHungUp();
  const screen = new Screen(options, sizeOf(stdout));
  const writer = new LineWriter(stdout);
  const alerts = bell ? new Alerts(feed.snapshot(), now, (text) => writer.send(text)) : undefined;

  let finish: (failure?: Failure) => void;
  const finished = new Promise<Failure | undefined>((resolve) => {
    finish = resolve;
  });
  const leave = (): void => finish(undefined);
  // These stay for good: a terminal that has gone fails every later write too, and that must not end the process.
  for (const stream of [stdin, stdout]) stream.on('error', leave);

  const refresh = (): number => {
    try {
      alerts?.update(feed.snapshot());
      return screen.refresh();
    } catch (error) {
      finish({ error });
      return 0;
    }
  };
  const releaseTitle = (): void => alerts?.release();
  const repaint = (): void => writer.repaint();
  const terminal: Terminal = {
    repaint,
    controlJob: (lend) => {
      if (!own) return undefined;
      return controlJob(repaint, async (meanwhile) => {
        releaseTitle();
        await lend(meanwhile);
      });
    },
  };

  const ink = render(<App screen={screen} terminal={terminal} />, {
    stdin,
    stdout: writer,
    // Whole frames, for the writer to compare.
    debug: true,
    // Left to itself, Ink takes no charge of a real terminal when CI is set.
    interactive: true,
    alternateScreen: true,
    exitOnCtrlC: false,
    patchConsole: false,
    isScreenReaderEnabled: false,
  });
  ink.waitUntilExit().then(leave, (error: unknown) => finish({ error }));

  const resize = (): void => {
    writer.forget();
    screen.resize(sizeOf(stdout));
  };
  const stopFollowing = followFeed(feed, refresh);
  stdout.on('resize', resize).on('close', leave);
  stdin.on('end', leave).on('close', leave);
  signal.addEventListener('abort', leave);
  // If something else crashes the process, Ink restores the rest.
  process.on('exit', releaseTitle);

  const failure = await finished;
  stopFollowing();
  stdout.off('resize', resize).off('close', leave);
  stdin.off('end', leave).off('close', leave);
  signal.removeEventListener('abort', leave);
  process.off('exit', releaseTitle);
  releaseTitle();
  ink.unmount();
  // Ink leaves raw mode a microtask after it unmounts.
  await new Promise((resolve) => setImmediate(resolve));
  if (failure) throw failure.error;
}
