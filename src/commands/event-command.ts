import type { Monitor } from '../monitor/monitor.js';
import type { ValuesOf } from './command.js';
import { DEFAULT_ON_EVENT_SECONDS, type EVENT_COMMAND } from './flags.js';
import { givenOf, ignoreFlags } from './unused-flags.js';

type EventFlags = ValuesOf<typeof EVENT_COMMAND>;

/** Runs the `--on-event` command, if there is one, until the function that this resolves to is called. */
export async function startEventCommand(
  monitor: Monitor,
  { onEvent, onEventTimeout = DEFAULT_ON_EVENT_SECONDS }: EventFlags,
): Promise<(() => void) | undefined> {
  return onEvent ? (await import('../reports/hook.js')).startHook(monitor, onEvent, onEventTimeout * 1000) : undefined;
}

/** For a run that shows one snapshot, and so has no events to pass on. */
export function ignoreEventCommand({ onEvent, onEventTimeout }: EventFlags): void {
  ignoreFlags(givenOf({ '--on-event': onEvent, '--on-event-timeout': onEventTimeout }), 'without the live screen');
}
