import { Box } from 'ink';
import type { ReactNode } from 'react';
import { CLIENT_TITLES } from '../../model/client.js';
import { shortPath } from '../../model/paths.js';
import type { Snapshot } from '../../model/snapshot.js';
import { caveatsOf, type Diagnosed } from '../../model/caveats.js';
import { count } from '../../model/text.js';
import { timeOfDay } from '../../model/time.js';
import { CHECKING, MARKS } from '../badges.js';
import { day } from '../format.js';
import { partsThatFit } from '../sizing/measure.js';
import type { State } from '../state/state.js';
import type { TextTone } from '../theme.js';
import { Text } from './text.js';

/** As the terminal narrows, the part with the highest rank is left out first. */
export type HeaderPart = {
  readonly text: string;
  readonly tone: TextTone;
  readonly rank: number;
  /** Shown in place of `text`, as far as there is room. */
  readonly longer?: string;
};

/** A longer path shows only its end, which is what tells it from others. */
const MIN_PATH_WIDTH = 22;

export function tally(snapshot: Diagnosed, brief: boolean, staleWords = 'monitor failing'): HeaderPart[] {
  const { findings, stale } = snapshot;
  if (stale) return [{ text: `${MARKS.error.glyph} ${brief ? 'stale' : staleWords}`, tone: 'alarm', rank: 0 }];
  const parts = (['error', 'warning'] as const).flatMap((severity, rank) => {
    const { glyph, word, tone } = MARKS[severity];
    const amount = findings.filter((finding) => finding.severity === severity).length;
    return amount > 0 ? { text: `${glyph} ${brief ? amount : count(amount, word)}`, tone, rank } : [];
  });
  const caveats = caveatsOf(snapshot).map((text, index): HeaderPart => {
    const isFirst = parts.length + index === 0;
    return { text: `${MARKS.unknown.glyph} ${text}`, tone: isFirst ? 'plain' : 'dim', rank: isFirst ? 0 : 4 };
  });
  const all = [...parts, ...caveats];
  return all.length > 0 ? all : [{ text: `${MARKS.pass.glyph} no errors`, tone: 'good', rank: 0 }];
}

/** Counts the servers that are turned on, and of those the ones whose entry has a wrapper that is installed. */
function protection({ servers, findings }: Snapshot): string {
  const on = servers.filter(({ registrations }) => registrations.some(({ state }) => state === 'active'));
  const wrapped = on.filter(
    ({ id, registrations }) =>
      registrations.every(({ state, supervisor }) => state !== 'active' || supervisor === 'mcptether') &&
      !findings.some(({ serverId, rule }) => serverId === id && rule === 'command-not-found'),
  );
  return on.length > 0 ? `${wrapped.length}/${on.length} protected` : '';
}

type HeaderProps = { readonly state: State; readonly width: number; readonly badge?: string };

export function Header({ state: { snapshot, list, view, saved, now }, width, badge }: HeaderProps): ReactNode {
  const { servers, projects, agents, home } = snapshot;
  const live = saved === undefined;
  const label = badge ?? (live ? undefined : 'saved');
  const path =
    shortPath(saved ?? projects[0] ?? '', home) + (live && projects.length > 1 ? ` +${projects.length - 1}` : '');
  const narrowed = list.servers.length < servers.length ? `${list.servers.length} of ` : '';
  const checking = live ? servers.filter(({ probe }) => probe.state === 'running').length : 0;
  const time = live ? timeOfDay(now) : `${width < 70 ? '' : 'taken '}${day(now)} ${timeOfDay(now)}`;

  const parts: HeaderPart[] = [
    { text: 'mcptether', tone: 'heading', rank: 5 },
    { text: label ? ` ${label} ` : '', tone: 'selected', rank: 2 },
    { text: path.slice(-MIN_PATH_WIDTH), longer: path, tone: 'plain', rank: 6 },
    { text: count(agents.length, 'agent'), tone: 'dim', rank: 8 },
    { text: narrowed + count(servers.length, 'server'), tone: 'dim', rank: 7 },
    { text: protection(snapshot), tone: 'dim', rank: 9 },
    ...tally(snapshot, width < 44, live ? undefined : 'out of date'),
    { text: view.client ? CLIENT_TITLES[view.client] : '', tone: 'key', rank: 3 },
    { text: view.filter && !view.typing ? `/${view.filter}` : '', tone: 'key', rank: 3 },
    { text: checking ? `${CHECKING.glyph} checking ${checking}` : '', tone: 'accent', rank: 4 },
  ];
  return <HeaderLine parts={parts} time={time} width={width} />;
}

type HeaderLineProps = { readonly parts: readonly HeaderPart[]; readonly time: string; readonly width: number };

export function HeaderLine({ parts, time, width }: HeaderLineProps): ReactNode {
  const gap = width < 100 ? 2 : 3;
  const showsTime = width >= 30;
  const room = width - 2 - (showsTime ? time.length + gap : 0);

  return (
    <Box height={1} flexShrink={0} paddingX={1} columnGap={gap}>
      {partsThatFit(
        parts.filter(({ text }) => text),
        room,
        gap,
      ).map((part, index) => (
        <Box key={index} flexShrink={part.longer === undefined ? 0 : 1}>
          <Text tone={part.tone} wrap="truncate-start">
            {part.longer ?? part.text}
          </Text>
        </Box>
      ))}
      {showsTime && (
        <Box flexGrow={1} flexShrink={0} justifyContent="flex-end">
          <Text tone="dim">{time}</Text>
        </Box>
      )}
    </Box>
  );
}
