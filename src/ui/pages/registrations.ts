import type { Registration, Server } from '../../model/snapshot.js';
import { ENTRIES, SUPERVISORS, signed } from '../draw/glyphs.js';
import { dim, fit, type Row, space, span, widest } from '../draw/row.js';
import { wrap } from '../draw/wrap.js';
import { placeOf, type Scene } from '../scene.js';
import { apart } from './findings.js';

const LABEL = 9;
const LEAST_COLUMN = 28;

/** The entries side by side, as many as fit, so that what differs is on one line. */
export function registrations({ snapshot }: Scene, server: Server, width: number): Row[] {
  if (server.registrations.length === 0) return [[dim('No file registers it.')]];
  const fields: readonly (readonly [string, (entry: Registration) => string])[] = [
    ['file', ({ file, line }) => placeOf(snapshot, file, line)],
    ['runs', ({ invocation }) => invocation],
    [
      'as',
      ({ transport, supervisor }) =>
        transport === 'stdio' ? `stdio, ${SUPERVISORS[supervisor].entry}` : (transport ?? ''),
    ],
    ['env', ({ env }) => env.join(', ')],
    ['headers', ({ headers }) => headers.join(', ')],
    ['agents', ({ agents }) => agents.join(', ')],
    ['note', ({ reason }) => reason ?? ''],
  ];
  const across = Math.max(1, Math.min(server.registrations.length, Math.floor((width - LABEL) / LEAST_COLUMN)));
  const column = Math.max(2, Math.floor((width - LABEL - 3 * (across - 1)) / across));
  const line = (label: string, cells: readonly Row[]): Row[] => {
    const wrapped = cells.map((cell) => wrap(cell, column));
    return Array.from({ length: widest(wrapped, ({ length }) => length) }, (_, index) => [
      ...fit([dim(index === 0 ? label : '')], LABEL),
      ...wrapped.flatMap((lines, at) => [at > 0 ? dim(' │ ') : space(0), ...fit(lines[index] ?? [], column)]),
    ]);
  };
  const table = (entries: readonly Registration[]): Row[] => [
    ...line(
      'scope',
      entries.map(({ scope, state }) => [span(`${scope}  `, 'strong'), signed(ENTRIES[state])]),
    ),
    ...fields
      .filter(([, text]) => entries.some(text))
      .flatMap(([label, text]) =>
        line(
          label,
          entries.map((entry) => [text(entry) ? span(text(entry)) : dim('-')]),
        ),
      ),
  ];
  const length = Math.ceil(server.registrations.length / across);
  return apart(
    Array.from({ length }, (_, index) => table(server.registrations.slice(index * across, (index + 1) * across))),
  );
}
