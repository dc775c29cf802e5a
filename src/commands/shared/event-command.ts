import type { Monitor } from '../../monitor/monitor.js';
import type { FlagValues } from '../command.js';
import { DEFAULT_ON_EVENT_SECONDS, type EVENT_COMMAND_FLAGS } from '../flags/common.js';
import { givenFlags, warnIgnoredFlags } from '../flags/unused.js';

type EventFlags = FlagValues<typeof EVENT_COMMAND_FLAGS>;

/** Runs the `--on-event` command, if there is one, until the function that this resolves to is called. */
export async function startEventCommand(
  monitor: Monitor,
  { onEvent, onEventTimeout = DEFAULT_ON_EVENT_SECONDS }: EventFlags,
): Promise<(() => void) | undefined> {
  return onEvent
    ? (await import('../../reports/event-command.js')).runOnEachNotice(monitor, onEvent, onEventTimeout * 1000)
    : undefined;
}

/** For a run that shows one snapshot, and so has no events to pass on. */
export function warnIgnoredEventCommand({ onEvent, onEventTimeout }: EventFlags): void {
  warnIgnoredFlags(
    givenFlags({ '--on-event': onEvent, '--on-event-timeout': onEventTimeout }),
    'without the live screen',
  );
}
