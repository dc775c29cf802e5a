// The one shape behind `check --json`, the `s` key and `--from`. Everything in it is masked and safe to print.
// Saved snapshots must open in every later release: add fields as optional, and never rename or remove one.
import * as z from 'zod';
import { CAUSES } from './cause.js';
import { CLIENT_IDS } from './client.js';
import { EVENT_SOURCES } from './event-source.js';
import { RULE_NAMES, SEVERITIES } from './rules.js';
import { openEnum } from './open-enum.js';
import { serverUsageSchema } from './tool-usage-schema.js';

const client = openEnum(CLIENT_IDS);
const time = z.iso.datetime({ offset: true });
const pid = z.number();
const names = z.array(z.string());

const agent = z.object({
  pid,
  client,
  /** Null for a desktop app, which serves every folder. */
  project: z.string().nullable(),
  mode: openEnum(['interactive', 'headless', 'unknown']),
  /** What a person calls it: its project, with its session's name or its tmux window. No two agents share one. */
  label: z.string().optional(),
  /** The client's id for the current session, where the client records one. */
  sessionId: z.string().optional(),
  startedAt: time,
});

const supervisor = openEnum(['mcptether', 'shell-loop', 'systemd', 'launchd', 'container', 'other', 'none']);

const registration = z.object({
  /** `code`: a program gave the entry to its agent, and `file` is that program's name. */
  scope: openEnum(['code', 'managed', 'flag', 'local', 'project', 'user', 'plugin', 'system']),
  file: z.string(),
  line: z.number().optional(),
  state: openEnum(['active', 'shadowed', 'ignored', 'disabled', 'unapproved', 'invalid']),
  /** Why it is not active, or what is special about it. */
  reason: z.string().optional(),
  transport: z.optional(openEnum(['stdio', 'http', 'sse'])),
  /** The command line or URL as written. */
  invocation: z.string(),
  /** Names only. */
  env: names,
  headers: names,
  supervisor,
  /** The live agents for which this entry wins. */
  agents: z.array(pid),
});

const instance = z.object({
  /** The top of its tree: the wrapper, the launcher or the server itself. */
  pid,
  agentPid: pid.nullable(),
  /** An `orphan` with an `agentPid` was abandoned: that agent still runs, but has reconnected to another instance. */
  state: openEnum(['up', 'starting', 'restarting', 'unresponsive', 'orphan']),
  supervisor,
  /** The systemd unit, launchd job, container id or program that supervises it. */
  unit: z.string().optional(),
  restarts: z.number(),
  /** When the current server process started. */
  startedAt: time,
  /** It runs an entry that has since been edited or hidden. */
  outdated: z.boolean(),
  /** Its wrapper runs no server until the next call. Its state is `up`. */
  asleep: z.boolean().optional(),
  /** Percent of one core and bytes, for the whole tree. Null until measured. */
  cpu: z.number().nullable(),
  memory: z.number().nullable(),
  /** Oldest first, a sample every ten seconds. */
  history: z.array(z.object({ cpu: z.number(), memory: z.number() })),
  tree: z.array(z.object({ pid, depth: z.number(), command: z.string() })),
  /** Only a wrapper knows these. `latencyMs` is the median of recent tool calls. */
  calls: z
    .object({ inFlight: z.number(), total: z.number(), failed: z.number(), latencyMs: z.number().nullable() })
    .optional(),
  stderr: names,
});

const hiddenTool = z.object({
  name: z.string(),
  /** The rule that hides it, and the file that has the rule. */
  by: z.string(),
  /** Stripped by the whitelist, left out of it on purpose, filtered, dropped or never fetched by the client. */
  kind: openEnum(['whitelist', 'excluded', 'filter', 'invalid', 'unlisted']),
});

const tools = z.object({
  /** Every tool of the server, hidden ones included. The model gets those that are not in `hidden`. */
  offered: names,
  hidden: z.array(hiddenTool),
  /** The agent's own instance, a probe that we started (stored as `copy`), or an HTTP server. */
  source: openEnum(['live', 'copy', 'remote']),
  at: time,
  /** Where the whitelist is kept, when one applies. */
  whitelist: z.string().optional(),
  /** Offered earlier, or in the baseline, and not now. */
  lost: names,
  /** Subagents that get fewer of the tools, with their patterns that silently match nothing. */
  subagents: z.array(z.object({ name: z.string(), file: z.string(), tools: names, deadPatterns: names })),
});

/** The latest attempt to list the tools. */
const probe = z.object({
  state: openEnum(['pending', 'running', 'ok', 'failed', 'needs-login', 'skipped']),
  at: time.optional(),
  message: z.string().optional(),
  cause: z.optional(openEnum(CAUSES)),
  stderr: names,
  /** A probe is due, but would run beside an agent's unwrapped instance, and the user has not agreed to that. */
  needsConsent: z.boolean().optional(),
});

/** One agent's link to one server: can that agent call its tools now? */
const connection = z.object({
  agentPid: pid,
  /** `unverified`: nothing shows a fault, and nothing of the agent's own shows that it works. */
  state: openEnum(['ok', 'broken', 'unverified']),
  /** What the verdict rests on, as a sentence. */
  evidence: z.string(),
  /** The time of that evidence, if we know. */
  since: time.optional(),
  /** What would settle an unverified connection. */
  next: z.string().optional(),
  /** It is broken, but the client is expected to mend it by itself, at the latest on its next call. */
  mends: z.boolean().optional(),
  /** It is broken for good: only a reconnect, a restart or a repair will bring it back. */
  lost: z.boolean().optional(),
});

const server = z.object({
  id: z.string(),
  name: z.string(),
  project: z.string(),
  client,
  /** Other clients that run this same entry of this same file. */
  sharedWith: z.array(client),
  /**
   * The worst of its instances. `gone`: an agent had it and lost it. `failed`: an agent could not start it.
   * `idle`: no agent has started it. `off`: no entry is active. `reachable`: a remote server that answers.
   */
  state: openEnum([
    'up',
    'starting',
    'restarting',
    'unresponsive',
    'gone',
    'failed',
    'orphan',
    'idle',
    'off',
    'reachable',
    'unreachable',
    'unknown',
  ]),
  /** When that state began, if we know. */
  since: time.optional(),
  /** In order of precedence. */
  registrations: z.array(registration),
  instances: z.array(instance),
  /** One for each live agent that should have the server. */
  connections: z.array(connection).default([]),
  tools: tools.nullable(),
  /** What each tool costs, and its calls in the last 30 days. Missing until they have been read. */
  usage: serverUsageSchema.optional(),
  probe,
});

const finding = z.object({
  rule: openEnum(RULE_NAMES),
  severity: z.enum(SEVERITIES),
  /** Both are null for a finding about a whole file or client. */
  server: z.string().nullable(),
  serverId: z.string().nullable(),
  message: z.string(),
  fix: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
  /** Every tool concerned. The message may name only the first of a long list. */
  tools: names.optional(),
  cause: z.optional(openEnum(CAUSES)),
});

const event = z.object({
  /** The time of its latest repeat. */
  at: time,
  server: z.string().nullable(),
  serverId: z.string().nullable(),
  /** Such as `started`, `exited`, `restarted`, `gone`, `connected`, `transport-error` or `incident`. */
  kind: z.string(),
  source: openEnum(EVENT_SOURCES),
  severity: z.enum(SEVERITIES),
  message: z.string(),
  count: z.number(),
  cause: z.optional(openEnum(CAUSES)),
  /** The machine's host name. Release 0.1.0 recorded neither it nor the fields below. */
  host: z.string().optional(),
  /** The agent that it happened to, which may have ended since, with its session and project. */
  agentPid: pid.optional(),
  sessionId: z.string().optional(),
  project: z.string().optional(),
  /** The tool whose call was in flight. Of several, the oldest; `tools` has them all. */
  tool: z.string().optional(),
  tools: names.optional(),
});

export const snapshotSchema = z.object({
  version: z.literal(1),
  takenAt: time,
  /** The machine's host name. Release 0.1.0 did not record it. */
  host: z.string().optional(),
  /** Set while the monitor's own work fails or stalls. The rest is then what it last saw. */
  stale: z.object({ since: time, reason: z.string() }).optional(),
  /** Only in the file of `watch --snapshot`: how often it is written, and whether this was the last time. */
  watch: z.object({ intervalSeconds: z.number().positive(), ended: z.boolean().optional() }).optional(),
  home: z.string(),
  /** The first is the one that mcptether was started for. */
  projects: names,
  /** Where we looked for servers. */
  files: z.array(z.object({ client, file: z.string(), found: z.boolean() })),
  agents: z.array(agent),
  servers: z.array(server),
  /** Worst first. */
  findings: z.array(finding),
  /** Oldest first. */
  events: z.array(event),
});

export type Snapshot = Readonly<z.infer<typeof snapshotSchema>>;
export type Agent = Readonly<z.infer<typeof agent>>;
export type Server = Readonly<z.infer<typeof server>>;
export type Registration = Readonly<z.infer<typeof registration>>;
export type Connection = Readonly<z.infer<typeof connection>>;
export type Instance = Readonly<z.infer<typeof instance>>;
export type Supervisor = z.infer<typeof supervisor>;
export type Tools = Readonly<z.infer<typeof tools>>;
export type HiddenTool = Readonly<z.infer<typeof hiddenTool>>;
export type Probe = Readonly<z.infer<typeof probe>>;
export type Finding = Readonly<z.infer<typeof finding>>;
export type Event = Readonly<z.infer<typeof event>>;
export type Scope = Registration['scope'];
