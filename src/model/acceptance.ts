// What a client accepts from a server, as data, and what it therefore makes of one server's offer.
import type { Tool, ToolFault } from './tool.js';

/** How long a client waits, and an imperative phrase that makes it wait longer: "set MCP_TIMEOUT to 9000". */
export type Wait = { readonly ms: number; readonly raise: (ms: number) => string };

export type StartLimits = {
  /** After this the client gives the server up. */
  readonly connect?: Wait;
  /** After this a headless agent sends its first request without the server's tools. They join a later one. */
  readonly firstTurn?: Wait;
};

export type HttpBehaviour = {
  /** The statuses for a forgotten session on which it opens a new one and repeats the call. */
  readonly mendsSessionOn: readonly number[];
  /** It still connects when its first request gets a 429 or a 5xx. */
  readonly retriesStart: boolean;
  /** The statuses that it takes as a request to log in, when the entry gives no Authorization header. */
  readonly logsInOn: readonly number[];
  readonly redirects: 'any-origin' | 'same-origin';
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
  /** It lists again on `notifications/tools/list_changed`. */
  readonly listsAgain: boolean;
  /** The defaults. An entry has those that the user's config sets. */
  readonly limits: StartLimits;
  readonly http: HttpBehaviour;
};

/** What a probe or a wrapper saw of a server. A part that it did not see is left out, and is not held against it. */
export type Offer = {
  readonly protocolVersion?: string;
  readonly declaresTools?: boolean;
  /** From the start of the process, or the first request, to the end of the handshake. */
  readonly startMs?: number;
  readonly exitsOnDiscover?: boolean;
  readonly tools?: readonly Tool[];
  /** How many of `tools` came on the first page. Left out when there is only one. */
  readonly firstPageSize?: number;
  /** Why the list was cut short after its first page. */
  readonly incomplete?: string;
};

/** Why a client takes none of a server's tools. `reason` is a phrase that may quote the server, and is not masked. */
export type Refusal = {
  readonly kind: 'version' | 'capability' | 'discover' | 'slow' | 'pages' | 'tool';
  readonly reason: string;
  readonly fix: string;
};

export type Reception = {
  readonly refusal?: Refusal;
  /** The tools that the client takes, before the user's own filters. None after a refusal. */
  readonly taken: readonly Tool[];
  /** The tools that it drops one by one. `fault` is missing for a tool on a page that it does not read. */
  readonly dropped: readonly { readonly name: string; readonly reason: string; readonly fault?: ToolFault['kind'] }[];
};

const seconds = (ms: number): string => (ms < 1000 ? `${ms} ms` : `${Number((ms / 1000).toFixed(1))} s`);

/** A wait that leaves room for a slower start than the one that was measured. */
export const roomFor = (startMs: number): number => Math.ceil((2 * startMs) / 10_000) * 10_000;

function handshakeRefusal(accepts: Acceptance, offer: Offer, { connect }: StartLimits): Refusal | undefined {
  const { protocolVersion, declaresTools, startMs, exitsOnDiscover, tools } = offer;
  if (exitsOnDiscover && accepts.failsOnDiscoverExit)
    return {
      kind: 'discover',
      reason: 'the server exits when its first request is server/discover',
      fix: 'Make the server answer an unknown method with error -32601, or update its MCP SDK.',
    };
  if (connect && startMs !== undefined && startMs > connect.ms)
    return {
      kind: 'slow',
      reason: `the server takes ${seconds(startMs)} to start, and the limit is ${seconds(connect.ms)}`,
      fix: `Make it start faster, or ${connect.raise(roomFor(startMs))}.`,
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
  const read = accepts.readsLaterPages ? tools : tools.slice(0, offer.firstPageSize);
  const refusal = handshakeRefusal(accepts, offer, limits) ?? listRefusal(accepts, read, offer.incomplete);
  if (refusal) return { refusal, taken: [], dropped: [] };
  const faultOf = (tool: Tool): ToolFault | undefined => tool.faults.find(({ kind }) => accepts.faults[kind]);
  const faulty = read.flatMap((tool) => {
    const fault = faultOf(tool);
    return fault ? { name: tool.name, reason: fault.detail, fault: fault.kind } : [];
  });
  const unread = tools
    .slice(read.length)
    .map(({ name }) => ({ name, reason: 'it is not on the first page of the tool list, the only one that is read' }));
  return { taken: read.filter((tool) => !faultOf(tool)), dropped: [...faulty, ...unread] };
}
