// The columns that the overview shares with the panes.
import type { ReactNode } from 'react';
import { age } from '../../model/age.js';
import type { Server, Tools } from '../../model/snapshot.js';
import { stateBadge, STATES, SUPERVISORS } from '../badges.js';
import { Status } from '../components/badge.js';
import type { Column } from '../components/server-table.js';
import { Text } from '../components/text.js';
import { firstThatFits, widest } from '../sizing/measure.js';
import type { TextTone } from '../theme.js';

export const NO_VALUE = <Text tone="dim">-</Text>;

/** The state's age, and how many instances there are, from the fullest wording to none. */
function stateDetails({ state, since, instances }: Server, now: number): [string, ...string[]] {
  const began = since ?? (state === 'up' ? instances[0]?.startedAt : undefined);
  const lasted = began ? ` ${age(began, now)}` : '';
  const several = instances.length > 1 ? ` ×${instances.length}` : '';
  return [lasted + several, several || lasted, ''];
}

export function stateColumn(servers: readonly Server[], now: number): Column {
  const label = (server: Server): string => `${stateBadge(server).glyph} ${stateBadge(server).word}`;
  const fullWidth = widest(servers.map((server) => label(server) + stateDetails(server, now)[0]));
  return {
    title: 'state',
    width: Math.max(5, widest(servers.map(label)), Math.min(10, fullWidth)),
    maxWidth: fullWidth,
    cell: (server, width) => (
      <>
        <Status of={stateBadge(server)} />
        <Text tone="dim">{firstThatFits(stateDetails(server, now), width - label(server).length, String)}</Text>
      </>
    ),
  };
}

/** With nothing running, what the winning entry would run under. */
function supervisorOf({ instances, registrations }: Server): ReactNode {
  const [kind, ...others] = new Set(instances.map(({ supervisor }) => supervisor));
  if (others.length > 0) return 'mixed';
  if (kind) return <Text tone={kind === 'mcptether' ? 'good' : 'plain'}>{SUPERVISORS[kind].name}</Text>;
  const entry = registrations.find(({ state }) => state === 'active');
  if (!entry) return NO_VALUE;
  return (
    <Text tone="dim">{(entry.transport ?? 'stdio') === 'stdio' ? SUPERVISORS[entry.supervisor].name : 'remote'}</Text>
  );
}

export const SUPERVISOR_COLUMN: Column = { title: 'supervisor', width: 10, cell: supervisorOf };

const reachingModel = ({ offered, hidden }: Tools): number => Math.max(0, offered.length - hidden.length);

function toolsTone({ tools, state }: Server): TextTone {
  // A server that is down keeps its last list, but none of those tools can be called.
  if (!tools || STATES[state].tone === 'error') return 'dim';
  const { hidden, lost } = tools;
  if (hidden.some(({ kind }) => kind === 'whitelist')) return 'error';
  return lost.length > 0 || hidden.some(({ kind }) => kind === 'invalid' || kind === 'unlisted') ? 'warning' : 'plain';
}

export function toolsColumn(servers: readonly Server[]): Column {
  const ratio = ({ tools }: Server): string => (tools ? `${reachingModel(tools)}/${tools.offered.length}` : '?');
  return {
    title: 'tools',
    width: Math.max(5, widest(servers.map(ratio))),
    align: 'right',
    cell: (server) => <Text tone={toolsTone(server)}>{ratio(server)}</Text>,
  };
}
