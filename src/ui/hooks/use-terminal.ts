import { useApp, useStdin, useStdout } from 'ink';
import { useCallback, useEffect, useInsertionEffect, useRef } from 'react';
import { controlJob, type JobControl } from '../terminal/job-control.js';

const CLEAR_SCREEN = '\x1b[H\x1b[J';
const AUTOWRAP_OFF = '\x1b[?7l';
const AUTOWRAP_ON = '\x1b[?7h';
const RESIZE_SETTLES_MS = 150;

export type TerminalControls = { readonly repaint: () => void; readonly suspend: () => void };

/** Keeps the terminal in step with Ink's idea of it, through resizes and Ctrl-Z. */
export function useTerminal(beforeSuspend?: () => void): TerminalControls {
  const { exit, suspendTerminal } = useApp();
  const { stdin } = useStdin();
  const { stdout, write } = useStdout();
  const job = useRef<JobControl>(undefined);
  // Only this process's own terminal has a shell behind it, and sends us signals.
  const isOwnTerminal = stdin === process.stdin;

  // Ink draws the whole frame again after anything that is written through it.
  const repaint = useCallback(() => write(CLEAR_SCREEN), [write]);

  // Ink moves the cursor by counting lines. One that wrapped, because the terminal draws an emoji wider than Ink
  // measures it, would put every later change on the wrong row.
  const setAutowrap = useCallback((on: boolean) => void stdout.write(on ? AUTOWRAP_ON : AUTOWRAP_OFF), [stdout]);
  // The only effect that runs before Ink writes the first frame.
  useInsertionEffect(() => {
    setAutowrap(false);
    return () => {
      setAutowrap(true);
      // After a resize, tmux would spill what is left on the alternate screen into the shell's.
      stdout.write(CLEAR_SCREEN);
    };
  }, [setAutowrap, stdout]);

  // A terminal moves its lines as it is resized. If it ends at the size it began with, only the signal tells us.
  useEffect(() => {
    const [source, event] = isOwnTerminal ? [process, 'SIGWINCH'] : [stdout, 'resize'];
    let timer: NodeJS.Timeout | undefined;
    const repaintSoon = (): void => {
      clearTimeout(timer);
      timer = setTimeout(repaint, RESIZE_SETTLES_MS);
    };
    source.on(event, repaintSoon);
    return () => {
      clearTimeout(timer);
      source.off(event, repaintSoon);
    };
  }, [isOwnTerminal, stdout, repaint]);

  useEffect(() => {
    if (!isOwnTerminal) return undefined;
    job.current = controlJob((whileReleased) =>
      suspendTerminal(() => {
        beforeSuspend?.();
        setAutowrap(true);
        whileReleased();
        setAutowrap(false);
      }).catch(exit),
    );
    return job.current.stop;
  }, [isOwnTerminal, suspendTerminal, beforeSuspend, setAutowrap, exit]);

  return { repaint, suspend: () => job.current?.suspend() };
}
