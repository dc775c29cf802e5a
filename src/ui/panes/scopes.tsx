import { Fragment, type ReactNode, useMemo } from 'react';
import type { Registration, Scope, Server, Snapshot } from '../../model/snapshot.js';
import { type Badge, ENTRIES, SUPERVISORS } from '../badges.js';
import { Glyph } from '../components/badge.js';
import { inside } from '../components/panel.js';
import { Paragraph } from '../components/paragraph.js';
import { type Column, ServerTable, type TablePaneProps } from '../components/server-table.js';
import { Text } from '../components/text.js';
import { fileLocation } from '../format.js';
import { firstThatFits, largest } from '../sizing/measure.js';

/** From the widest reach to the narrowest. */
const SCOPES: readonly Scope[] = ['system', 'plugin', 'user', 'project', 'local', 'flag', 'code', 'managed'];
const MAX_ENTRIES_IN_CELL = 3;

/** How an entry starts its server, or why it does not. */
function wordFor({ state, transport, supervisor }: Registration): string {
  if (state !== 'active' && state !== 'shadowed') return ENTRIES[state].word;
  return transport === 'http' || transport === 'sse' ? transport : SUPERVISORS[supervisor].entry;
}

/** Each entry keeps its own glyph, so an ignored one shows beside a real one. The first `words` of them get a word. */
function entriesIn({ registrations }: Server, scope: Scope, words: number): { badge: Badge; text: string }[] {
  return registrations
    .filter((entry) => entry.scope === scope)
    .sort((a, b) => Number(a.state === 'ignored') - Number(b.state === 'ignored'))
    .slice(0, MAX_ENTRIES_IN_CELL)
    .map((entry, index) => {
      const badge = ENTRIES[entry.state];
      return { badge, text: `${index > 0 ? ' ' : ''}${badge.glyph}${index < words ? ` ${wordFor(entry)}` : ''}` };
    });
}

function scopeColumn(servers: readonly Server[], scope: Scope, words: number, title: string): Column {
  const widthOf = (server: Server): number =>
    entriesIn(server, scope, words)
      .map(({ text }) => text)
      .join('').length;
  return {
    title,
    width: Math.max(title.length, largest(servers.map(widthOf))),
    cell: (server) => {
      const entries = entriesIn(server, scope, words);
      if (entries.length === 0) return <Text tone="dim">·</Text>;
      return entries.map(({ badge, text }, index) => (
        <Text key={index} tone={badge.tone}>
          {text}
        </Text>
      ));
    },
  };
}

function columnSetsFor(servers: readonly Server[]): Column[][] {
  const present = new Set(servers.flatMap(({ registrations }) => registrations.map(({ scope }) => scope)));
  const used = [...new Set([...SCOPES, ...present])].filter((scope) => present.has(scope));
  const set = (words: number, titleLength?: number): Column[] =>
    used.map((scope) => scopeColumn(servers, scope, words, scope.slice(0, titleLength)));
  return [set(MAX_ENTRIES_IN_CELL), set(1), set(0), set(0, 4), set(0, 2)];
}

function Entries({ snapshot, server }: { readonly snapshot: Snapshot; readonly server: Server }): ReactNode {
  return server.registrations.map(({ scope, state, file, line, invocation }, index) => (
    <Fragment key={index}>
      <Paragraph lead={<Glyph of={ENTRIES[state]} />}>
        {scope} <Text tone={ENTRIES[state].tone}>{ENTRIES[state].word}</Text>
        <Text tone="dim">{`  ${fileLocation(snapshot, file, line)}`}</Text>
      </Paragraph>
      <Text wrap="truncate">{`  ${invocation}`}</Text>
    </Fragment>
  ));
}

function badgesUsedBy(servers: readonly Server[]): Badge[] {
  const used = new Set(servers.flatMap(({ registrations }) => registrations.map(({ state }) => ENTRIES[state])));
  return Object.values(ENTRIES).filter((badge) => used.has(badge));
}

/** Steps 1 and 2: where each server is registered, and which entry wins. */
export function ScopesPane(props: TablePaneProps): ReactNode {
  const { frame, snapshot, list, selected } = props;
  const columnSets = useMemo(() => columnSetsFor(list.servers), [list]);
  const legend = firstThatFits(
    [badgesUsedBy(list.servers), badgesUsedBy(selected ? [selected] : [])],
    inside(frame).width - 2,
    (badges) => badges.map(({ glyph, word }) => `${glyph} ${word}`).join(' '),
  ).map((badge, index) => (
    <Text key={badge.word}>
      {index > 0 && ' '}
      <Glyph of={badge} /> <Text tone="dim">{badge.word}</Text>
    </Text>
  ));
  return (
    <ServerTable
      {...props}
      rows={list.groupedRows}
      columnSets={columnSets}
      preview={(server) => <Entries snapshot={snapshot} server={server} />}
      legend={legend.length > 0 && legend}
    />
  );
}
