import type { Snapshot } from '../../model/snapshot.js';
import { requireWebAssembly } from '../../model/webassembly.js';
import { actionsOf } from '../../monitor/actions/actions.js';
import { PastEvents } from '../../monitor/history/past-events.js';
import { Monitor } from '../../monitor/monitor.js';
import type { MonitorOptions } from '../../monitor/options.js';
import { catchUp, recordVisit } from '../../reports/history/missed.js';
import type { ShowOptions } from '../../ui/show.js';
import type { FlagValues } from '../command.js';
import type { CommandContext } from '../context.js';
import { startEventCommand } from './event-command.js';
import type { FROM_FLAGS, SCREEN_FLAGS } from '../flags/common.js';
import { type MonitorFlags, monitorOptions } from './monitor-options.js';
import { keepHeapSmall } from './small-heap.js';
import { endIfHung } from './signals.js';
import { refuseMaxAge } from '../flags/unused.js';

type ScreenFlags = FlagValues<typeof SCREEN_FLAGS>;

async function loadScreen<Module>(load: () => Promise<Module>): Promise<Module> {
  // Ink's layout engine prints several lines of its own when WebAssembly cannot run, so find that out first.
  requireWebAssembly();
  const loaded = await load();
  keepHeapSmall();
  return loaded;
}

function terminalOf({ host, output }: CommandContext): Pick<ShowOptions, 'env' | 'now' | 'stdin' | 'stdout'> {
  return { env: host.env, now: host.now, stdin: output.streams.stdin, stdout: output.streams.stdout };
}

async function show(
  options: Pick<ShowOptions, 'feed' | 'actions' | 'bell' | 'signal' | 'saved' | 'badge' | 'past' | 'missed'>,
  context: CommandContext,
  onFirstFrame?: () => void,
): Promise<void> {
  const { showScreen } = await loadScreen(() => import('../../ui/show.js'));
  const closed = showScreen({ ...options, ...terminalOf(context) });
  onFirstFrame?.();
  await closed;
}

/** Shows the live screen until the user quits or `stop` aborts. */
export async function showMonitor(
  options: MonitorOptions,
  flags: ScreenFlags,
  context: CommandContext,
  stop: AbortController,
  { badge, onSnapshot }: { readonly badge?: string; readonly onSnapshot?: (snapshot: Snapshot) => void } = {},
): Promise<void> {
  const monitor = new Monitor({ ...options, live: true });
  if (onSnapshot) monitor.subscribe(() => onSnapshot(monitor.snapshot()));
  const stopEventCommand = await startEventCommand(monitor, flags);
  try {
    await monitor.poll();
    const openedAt = context.host.now();
    const { signal } = stop;
    const readOnly = flags.readOnly === true;
    const actions = actionsOf(monitor, {
      installation: context.installation,
      snapshotFolder: context.host.cwd,
      readOnly,
      signal,
    });
    const bell = flags.bell !== false && monitor.isBellEnabled();
    const past = options.history && new PastEvents(monitor);
    const missed = options.history && (() => catchUp(monitor, openedAt));
    // Probes start after the first frame, which needs none of them.
    await show(
      { feed: monitor, past, missed, actions, bell, signal, badge: badge ?? (readOnly ? 'read-only' : undefined) },
      context,
      () => monitor.watch(),
    );
    if (options.history) recordVisit(options);
  } finally {
    stop.abort();
    stopEventCommand?.();
    await monitor.close();
  }
}

/** Shows the live screen, or the saved snapshots that `--from` names. */
export async function openScreen(
  flags: MonitorFlags & ScreenFlags & FlagValues<typeof FROM_FLAGS>,
  context: CommandContext,
): Promise<void> {
  if (flags.from === undefined) {
    refuseMaxAge(flags);
    return showMonitor(
      {
        ...monitorOptions(flags, context.host, { followAgents: true, probing: 'paced', history: 'all' }),
        askFirst: true,
      },
      flags,
      context,
      context.listenForStop(),
    );
  }
  const { openSavedSnapshots } = await import('./saved-snapshot.js');
  const saved = await openSavedSnapshots(flags.from, flags, context.host);
  const { signal } = context.listenForStop();
  if (saved.kind === 'one') {
    await show({ feed: saved.feed, actions: {}, bell: false, signal, saved: saved.file }, context);
  } else {
    const { showFleet } = await loadScreen(() => import('../../ui/show-fleet.js'));
    await showFleet({ fleetFeed: saved.feed, paths: flags.from, signal, ...terminalOf(context) });
  }
  await endIfHung(saved.idle());
}
