import { Box } from 'ink';
import type { ReactNode } from 'react';
import { shortDuration } from '../../model/amounts.js';
import { age } from '../../model/age.js';
import type { Instance, Server, Snapshot } from '../../model/snapshot.js';
import { count } from '../../model/text.js';
import { ASLEEP, STATES, SUPERVISORS } from '../badges.js';
import { agentTitle, bytes, percent, sparkline } from '../format.js';
import { clamp } from '../sizing/measure.js';
import { Glyph } from './badge.js';
import { Paragraph } from './paragraph.js';
import { Text } from './text.js';

const DOT = <Text tone="dim"> · </Text>;
const TREND_WIDTH = 12;

function ownerOf(snapshot: Snapshot, { agentPid, state }: Instance): string {
  if (agentPid === null) return state === 'orphan' ? 'its agent has ended' : 'no known agent';
  return `${state === 'orphan' ? 'abandoned by ' : ''}${agentTitle(snapshot, agentPid)}`;
}

/** The lines to the left of each process, found from the bottom up: a line goes on while a sibling is still to come. */
function branches(tree: Instance['tree']): string[] {
  let below: boolean[] = [];
  return tree
    .toReversed()
    .map((process) => {
      const depth = clamp(Math.floor(process.depth) || 0, 0, 8);
      const lines = Array.from({ length: depth }, (_, level) => {
        if (level === depth - 1) return below[level + 1] ? '├ ' : '└ ';
        return below[level + 1] ? '│ ' : '  ';
      });
      below = below.slice(0, depth);
      below[depth] = true;
      return lines.join('');
    })
    .reverse();
}

function Usage({ instance: { cpu, memory, history } }: { readonly instance: Instance }): ReactNode {
  if (cpu === null && memory === null) return null;
  const trend = (figure: 'cpu' | 'memory', floor: number): ReactNode => (
    <Text tone="accent">
      {sparkline(
        history.map((sample) => sample[figure]),
        TREND_WIDTH,
        floor,
      )}
    </Text>
  );
  return (
    <Paragraph indent={2}>
      <Text tone="dim">cpu</Text> {cpu === null ? '?' : percent(cpu)} {trend('cpu', 10)}
      <Text tone="dim">{'   memory'}</Text> {memory === null ? '?' : bytes(memory)} {trend('memory', 1)}
    </Paragraph>
  );
}

function Calls({
  calls: { total, failed, inFlight, latencyMs },
}: {
  readonly calls: NonNullable<Instance['calls']>;
}): ReactNode {
  return (
    <Paragraph indent={2}>
      {count(total, 'call')}
      {DOT}
      <Text tone={failed > 0 ? 'warning' : 'plain'}>{failed} failed</Text>
      {DOT}
      {inFlight} in flight
      {latencyMs !== null && (
        <Text>
          {DOT}median {shortDuration(latencyMs)}
        </Text>
      )}
    </Paragraph>
  );
}

function ProcessTree({ tree, brief }: { readonly tree: Instance['tree']; readonly brief: boolean }): ReactNode {
  const lines = branches(tree);
  return tree.map(({ pid, command }, index) => {
    const lead = <Text tone="dim">{`${lines[index] ?? ''}${pid}`}</Text>;
    return brief ? (
      <Box key={index} paddingLeft={2}>
        <Text wrap="truncate">
          {lead} {command}
        </Text>
      </Box>
    ) : (
      <Paragraph key={index} indent={2} lead={lead}>
        {command}
      </Paragraph>
    );
  });
}

type InstancesProps = {
  readonly snapshot: Snapshot;
  readonly server: Server;
  readonly now: number;
  /** Leaves out what the table already shows, and gives a command one line. */
  readonly brief?: boolean;
};

/** Each instance with its agent, figures and process tree. */
export function Instances({ snapshot, server, now, brief = false }: InstancesProps): ReactNode {
  if (server.instances.length === 0) {
    const state = STATES[server.state];
    return (
      <Paragraph lead={<Glyph of={state} />}>
        <Text tone={state.tone}>{state.word}</Text>
        {server.since && ` for ${age(server.since, now)}`}
        <Text tone="dim"> · no process</Text>
      </Paragraph>
    );
  }
  return server.instances.map((instance, index) => {
    const { state, supervisor, unit, restarts, startedAt, outdated, calls, tree } = instance;
    const badge = instance.asleep && state === 'up' ? ASLEEP : STATES[state];
    const under = supervisor === 'none' ? 'no supervisor' : `under ${SUPERVISORS[supervisor].name}`;
    return (
      <Box key={index} flexDirection="column">
        <Paragraph lead={<Glyph of={badge} />}>
          <Text tone={badge.tone}>{badge.word}</Text>
          {state === 'up' && ` ${age(startedAt, now)}`}
          {DOT}
          {ownerOf(snapshot, instance)}
          {(!brief || unit) && (
            <Text>
              {DOT}
              {unit ? `${under} (${unit})` : under}
            </Text>
          )}
          {restarts > 0 && (
            <Text>
              {DOT}
              <Text tone="warning">{count(restarts, 'restart')}</Text>
            </Text>
          )}
          {outdated && (
            <Text>
              {DOT}
              <Text tone="warning">running the old entry</Text>
            </Text>
          )}
        </Paragraph>
        {!brief && <Usage instance={instance} />}
        {calls && <Calls calls={calls} />}
        <ProcessTree tree={tree} brief={brief} />
      </Box>
    );
  });
}
