// What the history keeps. It has no schema: `wrap` writes these too, and loads no package.
import type { Event } from './snapshot.js';
import { DAY_MS } from './time.js';

/** `version` is raised only by a change that an older release would misread. */
export const HISTORY_STORE = { name: 'history', version: 1, maxBytes: 16 * 1024 * 1024, maxAgeMs: 30 * DAY_MS };

/** One event, or one change of a finding. All its text is masked. */
export type HistoryRecord = Omit<Event, 'at' | 'count'> & {
  readonly at: number;
  /** Records with one id are one event, whoever wrote them. */
  readonly id: string;
  /** The monitor that saw it. Missing for a wrapper's event. */
  readonly writer?: string;
  /** The id of the wrapper that it happened to. */
  readonly wrapper?: string;
  /** The agent's pid with its start time, which tells it from a later process with that pid. */
  readonly agentKey?: string;
  /** A client's id. Missing until a wrapper has had its handshake. */
  readonly client?: string;
  /** It happened at some unknown time before `at`. */
  readonly isFoundLate?: boolean;
  /** Its wrapper reaches the server over HTTP, so there is no process and no stderr. */
  readonly isRemote?: boolean;
  /** What to do about it. */
  readonly fix?: string;
  /** The server's last lines before it ended. */
  readonly stderr?: readonly string[];
  /** Set when `kind` is `raised` or `cleared`. */
  readonly finding?: StoredFinding;
};

export type StoredFinding = {
  readonly rule: string;
  readonly file?: string;
  /** The same for one finding from its raising to its clearing. */
  readonly key: string;
  /** The flags that it was judged under, as a hash. A run with other flags has no say in whether it holds. */
  readonly flags: string;
  /** What it may rest on that a brief run lacks: a probe's result, or a monitor that stays open. */
  readonly needs: readonly string[];
};

/** Whose event it is. */
export type EventOrigin = Pick<HistoryRecord, 'agentPid' | 'agentKey' | 'sessionId' | 'project' | 'client'>;

/**
 * The stream that a record is filed under. Each server of each project has its own, so that one in a crash loop pushes
 * out only its own past. Findings have one for each project, since they are looked up together.
 */
export function streamOf({
  source,
  server,
  project,
  finding,
}: Pick<HistoryRecord, 'source' | 'server' | 'project' | 'finding'>): string {
  return finding ? findingsStream(project) : [source === 'wrapper' ? 'wrapper' : 'monitor', project, server].join('\0');
}

export function findingsStream(project: string | undefined): string {
  return ['findings', project].join('\0');
}

/** The fields that name the calls in flight, oldest first. */
export function callFields(tools: readonly string[] = []): Pick<Event, 'tool' | 'tools'> {
  return tools.length > 0 ? { tool: tools[0], tools: [...new Set(tools)] } : {};
}

/** "during search, fetch", for an event with calls in flight. Undefined if its message quotes the tool already. */
export function duringCalls({ tool, tools, message }: Pick<Event, 'tool' | 'tools' | 'message'>): string | undefined {
  return tool === undefined || message.toLowerCase().replaceAll('"', "'").startsWith(`tool '${tool.toLowerCase()}'`)
    ? undefined
    : `during ${(tools ?? [tool]).join(', ')}`;
}
