import chalk from 'chalk';
import { render } from 'ink';
import type { ReactNode } from 'react';
import { App, type AppProps } from './app.js';
import { closeAtExitIfHungUp } from './terminal/hung-up-terminal.js';

export type TerminalOptions = {
  readonly stdin: NodeJS.ReadStream;
  readonly stdout: NodeJS.WriteStream;
  readonly signal: AbortSignal;
};

export type ShowOptions = AppProps & TerminalOptions;

/** Shows an app until the user quits, `signal` aborts or the terminal goes away. It always restores the terminal. */
export async function showApp(app: ReactNode, { stdin, stdout, signal }: TerminalOptions): Promise<void> {
  if (signal.aborted) return;
  if (stdin === process.stdin) closeAtExitIfHungUp();
  // Ink styles text through chalk, which drops every style when CI is set or TERM is new to it. The cursor needs them.
  chalk.level = 1;

  const ink = render(app, {
    stdin,
    stdout,
    // Left to itself, Ink takes no charge of a real terminal when CI is set.
    interactive: true,
    alternateScreen: true,
    incrementalRendering: true,
    maxFps: 60,
    exitOnCtrlC: false,
    patchConsole: false,
    isScreenReaderEnabled: false,
  });

  const leave = (): void => ink.unmount();
  // These stay for good: a terminal that has gone fails every later write too, and that must not end the process.
  for (const stream of [stdin, stdout]) stream.on('error', leave);
  stdout.on('close', leave);
  stdin.on('end', leave).on('close', leave);
  signal.addEventListener('abort', leave);
  try {
    await ink.waitUntilExit();
  } finally {
    stdout.off('close', leave);
    stdin.off('end', leave).off('close', leave);
    signal.removeEventListener('abort', leave);
  }
}

export function showScreen({ stdin, stdout, signal, ...props }: ShowOptions): Promise<void> {
  return showApp(<App {...props} />, { stdin, stdout, signal });
}
