// What a client accepts from a server, as data, and what it therefore makes of one server's offer.
import { formatDuration } from './amounts.js';
import type { HttpBehaviour } from './probe-facts.js';
import type { Tool, ToolFault } from './tool.js';

/** How long a client waits. `raise` is an imperative phrase that makes it wait longer, where it has such a setting. */
export type Wait = { readonly ms: number; readonly raise?: (ms: number) => string };

export type StartLimits = {
  /** After this the client gives the server up. */
  readonly connect?: Wait;
  /** After this a headless agent sends its first request without the server's tools. They join a later one. */
  readonly firstTurn?: Wait;
};

export type Acceptance = {
  /** Seen in the real client. What is not confirmed is a warning at most. */
  readonly confirmed: boolean;
  /** The protocol versions that it takes in a handshake. */
  readonly versions: readonly string[] | 'any';
  /** It asks for tools only if the handshake declares the `tools` capability. */
  readonly needsToolsCapability: boolean;
  /** What a fault in one tool's definition costs: that tool, or all of the server's. It takes any other. */
  readonly faults: Readonly<Partial<Record<ToolFault['kind'], 'tool' | 'server'>>>;
  /** It follows `nextCursor`, and then drops the server if a later page fails. */
  readonly readsLaterPages: boolean;
  /** It opens with `server/discover`, and does not start the server again if that ends it. */
  readonly failsOnDiscoverExit: boolean;
  /** It ends a stdio server that prints a line on stdout which is not JSON. Most clients pass over that. */
  readonly failsOnNoise?: boolean;
  /** It lists again on `notifications/tools/list_changed`. */
  readonly listsAgain: boolean;
  /** It puts that off until its next turn, so an idle agent's older list is no loss. */
  readonly listsAtNextTurn?: boolean;
  /** When a call to a stdio server times out, it starts a new process and repeats the call. */
  readonly restartsAfterTimeout?: boolean;
  /** The defaults. An entry has those that the user's config sets. */
  readonly limits: StartLimits;
  /** `mendsSessionOn`: the statuses for a forgotten session on which it opens a new one and repeats the call. */
  readonly http: HttpBehaviour & { readonly mendsSessionOn: readonly number[] };
  /** The pauses after which a headless agent dials again, unannounced, when a remote server is down at its start. */
  readonly redialsAfterMs?: readonly number[];
};

/** What a probe or a wrapper saw of a server. A part that it did not see is left out, and is not held against it. */
export type Offer = {
  readonly protocolVersion?: string;
  readonly declaresTools?: boolean;
  /** It prints text on stdout as it starts, and no wrapper keeps that from the client. */
  readonly printsNoise?: boolean;
  /** From the start of the process, or the first request, to the end of the handshake. */
  readonly startMs?: number;
  /** An agent is known to have waited long enough, so `startMs` is no ground for a refusal. */
  readonly startedInTime?: boolean;
  readonly tools?: readonly Tool[];
  /** How many of `tools` came on the first page. Left out when there is only one. */
  readonly firstPageSize?: number;
  /** The names that the agent last fetched, where that is known. */
  readonly fetched?: readonly string[];
  /** Why the list was cut short after its first page. */
  readonly incomplete?: string;
};

/** Why a client takes none of a server's tools. `reason` is a phrase that may quote the server, and is not masked. */
export type Refusal = {
  readonly kind: 'noise' | 'version' | 'capability' | 'slow' | 'pages' | 'tool';
  readonly reason: string;
  readonly fix: string;
};

export type DroppedTool = {
  readonly name: string;
  readonly why: ToolFault['kind'] | 'later-page' | 'not-fetched';
  readonly reason: string;
};

export type Reception = {
  readonly refusal?: Refusal;
  /** The tools that the client takes, before the user's own filters. None after a refusal. */
  readonly taken: readonly Tool[];
  /** The tools that it loses one by one. */
  readonly dropped: readonly DroppedTool[];
};

/** A wait that leaves room for a slower start than the one that was measured. */
export const roomFor = (startMs: number): number => Math.ceil((2 * startMs) / 10_000) * 10_000;

function handshakeRefusal(accepts: Acceptance, offer: Offer, { connect }: StartLimits): Refusal | undefined {
  const { protocolVersion, declaresTools, startMs, startedInTime, tools } = offer;
  if (offer.printsNoise && accepts.failsOnNoise)
    return {
      kind: 'noise',
      reason: 'the server prints text on stdout, which carries the protocol',
      fix: 'Send its logs to stderr, or run it under mcptether wrap, which keeps such text from the client.',
    };
  if (connect && !startedInTime && startMs !== undefined && startMs > connect.ms)
    return {
      kind: 'slow',
      reason: `the server takes ${formatDuration(startMs)} to start, and the limit is ${formatDuration(connect.ms)}`,
      // The limit comes first: a very short one is too short for the wrapper as well.
      fix: connect.raise
        ? `Raise the limit: ${connect.raise(roomFor(startMs))}. Then mcptether wrap --fast-start can spare the wait.`
        : 'Run it under mcptether wrap --fast-start.',
    };
  if (protocolVersion !== undefined && accepts.versions !== 'any' && !accepts.versions.includes(protocolVersion))
    return {
      kind: 'version',
      reason: `the server answers with the unknown protocol version "${protocolVersion.slice(0, 40)}"`,
      fix: 'Make the server answer initialize with the protocolVersion that it was sent, such as "2025-06-18".',
    };
  // A server that has only prompts or resources is right not to declare tools.
  if (declaresTools === false && accepts.needsToolsCapability && tools?.length)
    return {
      kind: 'capability',
      reason: 'the server does not declare the tools capability',
      fix: 'Make the server answer initialize with "capabilities": { "tools": {} }.',
    };
  return undefined;
}

function listRefusal(accepts: Acceptance, read: readonly Tool[], incomplete: string | undefined): Refusal | undefined {
  if (incomplete !== undefined && accepts.readsLaterPages)
    return {
      kind: 'pages',
      reason: `the server's tool list is incomplete: ${incomplete}`,
      fix: 'Make the server answer every nextCursor that it gives, and leave nextCursor out of the last page.',
    };
  for (const { name, faults } of read) {
    const fatal = faults.find(({ kind }) => accepts.faults[kind] === 'server');
    if (fatal)
      return {
        kind: 'tool',
        reason: `one tool, ${name}, is malformed: ${fatal.detail}`,
        fix: 'Correct or remove that definition in the server. A tool filter does not help: the list is checked first.',
      };
  }
  return undefined;
}

/** Whether a client takes a server, and which of its tools. `limits` are those of the entry that the client runs. */
export function receive(accepts: Acceptance, offer: Offer, limits: StartLimits = accepts.limits): Reception {
  const tools = offer.tools ?? [];
  const firstPage = accepts.readsLaterPages ? tools.length : (offer.firstPageSize ?? tools.length);
  // Qwen Code reads every page and then the first once more, which is all that a wrapper has of the last listing.
  const isSecondLook = accepts.confirmed && accepts.readsLaterPages && offer.fetched?.length === offer.firstPageSize;
  const fetched = offer.fetched && !accepts.listsAtNextTurn && !isSecondLook ? new Set(offer.fetched) : undefined;
  const whyUnread = ({ name }: Tool, at: number): DroppedTool | undefined => {
    if (at >= firstPage) return { name, why: 'later-page', reason: 'it is not on the first page' };
    if (fetched && !fetched.has(name) && !name.startsWith('#'))
      return { name, why: 'not-fetched', reason: 'it came after the client last listed' };
    return undefined;
  };
  const whyDropped = ({ name, faults }: Tool): DroppedTool | undefined => {
    const fault = faults.find(({ kind }) => accepts.faults[kind]);
    return fault && { name, why: fault.kind, reason: fault.detail };
  };

  const read = tools.filter((tool, at) => !whyUnread(tool, at));
  const refusal = handshakeRefusal(accepts, offer, limits) ?? listRefusal(accepts, read, offer.incomplete);
  if (refusal) return { refusal, taken: [], dropped: [] };
  // Of two tools with one name, the model gets one, if the client takes either.
  const taken = new Map(read.filter((tool) => !whyDropped(tool)).map((tool) => [tool.name, tool]));
  const dropped = tools.flatMap((tool, at) =>
    taken.has(tool.name) ? [] : (whyUnread(tool, at) ?? whyDropped(tool) ?? []),
  );
  return { taken: [...taken.values()], dropped };
}
