// A finding for the reports that CI systems read.
import { isAbsolute } from 'node:path';
import type { Finding, Server } from '../model/snapshot.js';

export type FindingPlace = { readonly file: string; readonly line?: number };

/** The finding's own file, or else the entry of its server. An entry given on a command line has no file. */
export function placeOf({ file, line, serverId }: Finding, servers: readonly Server[]): FindingPlace | undefined {
  const entries = servers.find(({ id }) => id === serverId)?.registrations ?? [];
  const place = file === undefined ? (entries.find(({ state }) => state === 'active') ?? entries[0]) : { file, line };
  return place && isAbsolute(place.file) ? { file: place.file, line: place.line } : undefined;
}

/** The message, every tool if the message leaves some out, the fix and the place, each on a line. */
export function findingInFull({ message, tools = [], fix }: Finding, place?: FindingPlace): string {
  return [
    message,
    ...(tools.every((tool) => message.includes(tool)) ? [] : [`Tools: ${tools.join(', ')}`]),
    `Fix: ${fix}`,
    ...(place ? [`In ${place.file}${place.line === undefined ? '' : `:${place.line}`}`] : []),
  ].join('\n');
}
