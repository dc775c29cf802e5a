import { setFlagsFromString } from 'node:v8';
import { requireWebAssembly } from '../model/webassembly.js';
import { actionsOf } from '../monitor/actions/actions.js';
import { Monitor } from '../monitor/monitor.js';
import type { MonitorOptions } from '../monitor/options.js';
import type { ShowOptions } from '../ui/show.js';
import type { ValuesOf } from './command.js';
import { startEventCommand } from './event-command.js';
import type { SCREEN } from './flags.js';
import { type MonitorFlags, optionsOf, thisInstallation } from './monitor-options.js';
import { openSaved } from './saved.js';
import { stopSignal } from './signals.js';

type ScreenFlags = ValuesOf<typeof SCREEN>;

async function show(
  options: Pick<ShowOptions, 'feed' | 'actions' | 'bell' | 'signal' | 'saved' | 'badge'>,
  shown?: () => void,
): Promise<void> {
  // Ink's layout engine prints several lines of its own when WebAssembly cannot run, so find that out first.
  requireWebAssembly();
  const { showScreen } = await import('../ui/show.js');
  // Left to grow, V8's young generation takes 30 MB more, for a program that is idle nearly all of the time.
  setFlagsFromString('--semi-space-growth-factor=1');
  const closed = showScreen({
    ...options,
    env: process.env,
    now: Date.now,
    stdin: process.stdin,
    stdout: process.stdout,
  });
  shown?.();
  await closed;
}

/** The live screen, until the user quits or `stop` aborts. */
export async function showMonitor(
  options: MonitorOptions,
  flags: ScreenFlags,
  stop: AbortController,
  badge?: string,
): Promise<void> {
  const live = new Monitor({ ...options, live: true });
  const stopHook = await startEventCommand(live, flags);
  try {
    await live.look();
    const { signal } = stop;
    const readOnly = flags.readOnly === true;
    const actions = actionsOf(live, {
      installation: thisInstallation(),
      snapshotFolder: process.cwd(),
      readOnly,
      signal,
    });
    const bell = flags.bell !== false && live.collectors.config.bell;
    // Probes start after the first frame, which needs none of them.
    await show({ feed: live, actions, bell, signal, badge: badge ?? (readOnly ? 'read-only' : undefined) }, () =>
      live.watch(),
    );
  } finally {
    stop.abort();
    stopHook?.();
    await live.close();
  }
}

/** The live screen, or that of the snapshot which `--from` names. */
export async function openScreen(flags: MonitorFlags & ScreenFlags & { readonly from?: string }): Promise<void> {
  if (flags.from === undefined)
    return showMonitor(
      { ...optionsOf(flags, { followAgents: true, probing: 'paced' }), askFirst: true },
      flags,
      stopSignal(),
    );
  const snapshot = await openSaved(flags.from, flags);
  const feed = { snapshot: () => snapshot, subscribe: () => () => undefined };
  await show({ feed, actions: {}, bell: false, signal: stopSignal().signal, saved: flags.from });
}
