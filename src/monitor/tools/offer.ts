// Gathers what a probe or a wrapper saw of a server into the offer that each client's rules are held against.
import type { RegisteredServer } from '../../clients/discovery.js';
import { wrapLineOf } from '../../files/wrap-line.js';
import type { Offer } from '../../model/acceptance.js';
import type { WrapperEvidence } from '../../model/journal.js';
import type { ProbeFacts } from '../../model/probe-facts.js';
import type { Tool } from '../../model/tool.js';
import type { TrackedServer } from '../instances/tracked-server.js';

/** With these flags the wrapper answers the handshake itself, so the client does not wait for the server. */
const ANSWERS_AT_ONCE = ['--fast-start', '--lazy'];

type LateTool = { readonly name: string; readonly absentAt: number };

/** The part of an offer that is kept with a probe's list of tools. */
export type ListFacts = Pick<
  Offer,
  'protocolVersion' | 'declaresTools' | 'printsNoise' | 'startMs' | 'firstPageSize'
> & {
  /** Tools that an earlier probe did not find, each with the time of that probe. */
  readonly lateTools?: readonly LateTool[];
};

type ListedSoFar = {
  readonly list?: { readonly at: number; readonly tools: readonly Tool[]; readonly facts?: ListFacts };
  readonly incomplete?: string;
};

export function listFactsOf({ handshake, pages }: ProbeFacts, isWhole: boolean): ListFacts {
  return {
    protocolVersion: handshake?.protocolVersion,
    declaresTools: handshake && Boolean(handshake.capabilities?.tools),
    startMs: handshake && Math.round(handshake.ms),
    firstPageSize: pages.length > 1 || !isWhole ? pages[0]?.length : undefined,
  };
}

export function lateToolsOf(tools: readonly Tool[], { list: earlier, incomplete }: ListedSoFar): LateTool[] {
  if (!earlier || incomplete) return [];
  const before = new Set(earlier.tools.map(({ name }) => name));
  const known = new Map(earlier.facts?.lateTools?.map(({ name, absentAt }) => [name, absentAt]));
  return tools.flatMap(({ name }) => {
    const absentAt = before.has(name) ? known.get(name) : earlier.at;
    return absentAt === undefined ? [] : { name, absentAt };
  });
}

/** When the newest of the agents that never list again did so. Undefined if there is none. */
function lastListing({ configs, adapter, main }: RegisteredServer, { instances }: TrackedServer): number | undefined {
  if (adapter.accepts.listsAgain) return undefined;
  // An interactive agent begins a new session without ending, and only a stdio server's new process shows that.
  const starts =
    main.winner?.launch?.transport === 'stdio'
      ? instances.flatMap(({ agentPid, startedAt }) => (agentPid === null ? [] : startedAt))
      : configs.flatMap(({ agent }) => (agent?.mode === 'headless' ? agent.process.startedAt : []));
  return starts.length > 0 ? Math.max(...starts) : undefined;
}

/** `isConnected`: an agent got through the start in time, which outweighs how long our own copy took. */
export function probedOffer(
  { list, incomplete }: ListedSoFar,
  server: RegisteredServer,
  tracked: TrackedServer,
  isConnected: boolean,
): Offer {
  const launch = server.main.winner?.launch;
  const flags = launch?.transport === 'stdio' ? wrapLineOf(launch)?.flags : undefined;
  const waits = !flags?.some((flag) => ANSWERS_AT_ONCE.includes(flag));
  const { startMs, lateTools = [], ...facts } = list?.facts ?? {};
  const listedAt = lastListing(server, tracked) ?? Number.POSITIVE_INFINITY;
  const missed = new Set(lateTools.flatMap(({ name, absentAt }) => (absentAt > listedAt ? name : [])));
  return {
    ...facts,
    printsNoise: facts.printsNoise && !flags,
    startMs: waits ? startMs : undefined,
    startedInTime: isConnected,
    tools: list?.tools,
    fetched: missed.size > 0 ? list?.tools.map(({ name }) => name).filter((name) => !missed.has(name)) : undefined,
    incomplete,
  };
}

/** A client that went on to ask for the tools has taken the handshake, whatever we know of its rules. */
export function wrappedOffer({ list }: ListedSoFar, { handshake, tools: fetched }: WrapperEvidence = {}): Offer {
  if (!fetched) {
    return {
      protocolVersion: handshake?.protocolVersion,
      declaresTools: handshake?.capabilities?.includes('tools'),
      tools: list?.tools,
    };
  }
  const { ms, names, isComplete, error } = fetched;
  const isFirstPageOnly = !isComplete && error === undefined;
  return {
    startMs: ms,
    startedInTime: true,
    tools: list?.tools,
    firstPageSize: isFirstPageOnly ? names.length : undefined,
    fetched: error === undefined ? names : undefined,
    incomplete: names.length > 0 ? error : undefined,
  };
}
