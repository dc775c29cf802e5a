// The findings that come from a server's connections.
import { RECENT_MS } from '../../model/observations.js';
import { count, oneLine } from '../../model/text.js';
import { timeOfDay } from '../../model/time.js';
import { listOf, sentence } from '../phrases.js';
import type { DraftFinding, ServerRule } from '../rule.js';
import { restartAdvice } from './link.js';

/** Claude Code logs "still running" every 30 s during a call. After this many, the call counts as hanging. */
const HANGING_AFTER_REMINDERS = 3;
const HANGING_MS = 90_000;

/** A broken connection is an error, unless its client will mend it. */
export const brokenConnections: ServerRule = (_subject, _observations, verdicts) =>
  verdicts.flatMap(({ fault }) =>
    fault?.finding ? { ...fault.finding, severity: fault.mends || fault.doubt ? 'warning' : undefined } : [],
  );

/** A long build looks the same as a hang, until something times out. */
export const hangingCalls: ServerRule = ({ registered }, { now }, verdicts) =>
  verdicts.flatMap(({ link, connection }): DraftFinding[] => {
    const { stall, reminders = 0 } = link.log ?? {};
    const since = link.wrapper?.status?.evidence?.callSince;
    const logged = stall && reminders >= HANGING_AFTER_REMINDERS && now - stall.at < RECENT_MS ? stall.text : undefined;
    const words =
      logged ?? (since !== undefined && now - since > HANGING_MS ? `no answer since ${timeOfDay(since)}` : undefined);
    if (connection.state !== 'ok' || words === undefined) return [];
    const message = sentence(`A call is hanging for agent ${link.label}: ${registered.masker.text(words)}`);
    return [{ rule: 'unresponsive', severity: 'warning', cause: 'hung', message, fix: restartAdvice(link) }];
  });

/** Tools that the client leaves out, by its log or a bare probe, where the tool list does not show them as dropped already. */
export const skippedTools: ServerRule = ({ server, registered, lastProbe }, _observations, verdicts) =>
  verdicts.flatMap(({ link: { log, label } }): DraftFinding[] => {
    const { masker } = registered;
    const logged = log?.skippedTools ?? [];
    const unlogged = (lastProbe.dropped ?? []).filter(({ name }) => !logged.some((tool) => tool.name === name));
    const skipped = [...logged, ...unlogged].filter(
      ({ name }) => !server.tools?.hidden.some((tool) => tool.name === name),
    );
    if (skipped.length === 0) return [];
    const tools = skipped.map(({ name }) => oneLine(masker.name(name), 200));
    const message = `Agent ${label} dropped ${count(tools.length, 'tool')}, ${listOf(tools)}: ${masker.text(skipped[0]?.reason ?? '')}`;
    return [
      { rule: 'tool-invalid', tools, message: sentence(message), fix: 'Correct those definitions in the server.' },
    ];
  });
