// Gathers what a probe or a wrapper saw of a server into the offer that each client's rules are held against.
import { wrapLineOf } from '../../files/wrap-line.js';
import type { Offer } from '../../model/acceptance.js';
import type { WrapperEvidence } from '../../model/journal.js';
import type { Launch } from '../../model/launch.js';
import type { ProbeFacts } from '../../model/probe-facts.js';
import type { Tool } from '../../model/tool.js';

/** With these flags the wrapper answers the handshake itself, so the client does not wait for the server. */
const ANSWERS_AT_ONCE = ['--fast-start', '--lazy'];

/** The part of an offer that is kept with a probe's list of tools. */
export type ListFacts = Pick<Offer, 'protocolVersion' | 'declaresTools' | 'startMs' | 'firstPageSize'>;

type Listing = {
  readonly list?: { readonly tools: readonly Tool[]; readonly facts?: ListFacts };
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

/** `isConnected`: an agent got through the start in time, which outweighs how long our own copy took. */
export function probedOffer({ list, incomplete }: Listing, launch: Launch | undefined, isConnected: boolean): Offer {
  const flags = launch?.transport === 'stdio' ? wrapLineOf(launch)?.flags : undefined;
  const waits = !flags?.some((flag) => ANSWERS_AT_ONCE.includes(flag));
  const { startMs, ...facts } = list?.facts ?? {};
  return { ...facts, startMs: waits ? startMs : undefined, startedInTime: isConnected, tools: list?.tools, incomplete };
}

/** A client that went on to ask for the tools has taken the handshake, whatever we know of its rules. */
export function wrappedOffer({ list }: Listing, { handshake, tools: fetched }: WrapperEvidence = {}): Offer {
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
