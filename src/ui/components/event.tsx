import type { ReactNode } from 'react';
import { duringCalls } from '../../model/history.js';
import type { Event } from '../../model/snapshot.js';
import { MARKS } from '../badges.js';
import { Glyph } from './badge.js';
import { Text } from './text.js';

export function EventMark({ event: { severity } }: { readonly event: Event }): ReactNode {
  return severity === 'info' ? <Text> </Text> : <Glyph of={MARKS[severity]} />;
}

/** The counts and the calls in flight lead, so that they are never the part that is cut. */
export function EventMessage({ event, agents = 1 }: { readonly event: Event; readonly agents?: number }): ReactNode {
  const calls = duringCalls(event);
  return (
    <Text>
      {agents > 1 && <Text tone="strong">{`${agents} agents: `}</Text>}
      {event.count > 1 && <Text tone="strong">{`×${event.count} `}</Text>}
      {calls && <Text tone="strong">{`${calls}: `}</Text>}
      <Text tone={event.severity === 'info' ? 'plain' : MARKS[event.severity].tone}>{event.message}</Text>
    </Text>
  );
}
