// What no repair may do to a client: lose it a server or a tool, start a server unasked, swap one for another, or get
// round a policy. Each check compares one server before and after the plan.
import type { ConfigEntry, EntryLocation, ResolvedConfig } from '../../clients/adapter.js';
import { CLIENT_TITLES } from '../../model/client.js';
import { serverBehind, wrapLineOf } from '../../files/wrap-line.js';
import { isRecord, stringsOf } from '../../model/record.js';
import type { Draft } from '../draft.js';
import { sameValue } from '../edit/syntax.js';
import type { PlanItem } from '../steps/context.js';
import { compareVariables, missingProgram, startSameServer } from './launches.js';
import type { Viewpoint } from './viewpoints.js';

/** A client's resolved config, and the entries in it of one server name. */
type ResolvedServer = { readonly resolution: ResolvedConfig; readonly entries: readonly ConfigEntry[] };

type ServerComparison = {
  readonly viewpoint: Viewpoint;
  readonly name: string;
  readonly before: ResolvedServer;
  readonly after: ResolvedServer;
  readonly draft: Draft;
  /** The plan's items, which declare the changes that are intended. */
  readonly items: readonly PlanItem[];
  /** The tools that the server is known to offer. */
  readonly tools: readonly string[];
};

/** Returns the harm as a phrase that completes "CLIENT would …", or undefined if there is none. */
type HarmCheck = (comparison: ServerComparison) => string | undefined;

/**
 * A made-up tool that no filter names. If the client would hide it after the plan, an allow-list has come into force.
 */
const UNNAMED_TOOL = 'any_other_tool';

const winnerIn = ({ entries }: ResolvedServer): ConfigEntry | undefined =>
  entries.find(({ state }) => state === 'active');
/** The entries that run, or would once they are approved, enabled or no longer shadowed. */
const usableIn = ({ entries }: ResolvedServer): ConfigEntry[] =>
  entries.filter(({ state }) => state !== 'ignored' && state !== 'invalid');

function sameLocation({ draft }: ServerComparison, one: EntryLocation, other: EntryLocation): boolean {
  return sameValue(one.path, other.path) && draft.isSameFile(one.file, other.file);
}

/** The clients for which the plan says that it removes this entry, or makes it the one that runs. */
function declaredFor(comparison: ServerComparison, kind: 'removes' | 'promotes', entry: ConfigEntry): string[] {
  return comparison.items.flatMap((item) =>
    item.kind === kind && sameLocation(comparison, item.place, entry) ? item.client : [],
  );
}

function isDeclared(comparison: ServerComparison, kind: 'removes' | 'promotes', entry: ConfigEntry): boolean {
  return declaredFor(comparison, kind, entry).includes(comparison.viewpoint.adapter.id);
}

const losesServer: HarmCheck = (comparison) => {
  const { name, before, after, viewpoint, draft, items } = comparison;
  const [had, has] = [usableIn(before), usableIn(after)];
  const gone = had.filter((entry) => !has.some((other) => sameLocation(comparison, entry, other)));
  const isAnnounced = (item: PlanItem): boolean =>
    item.kind === 'loss' && sameValue(item.of, { name, client: viewpoint.adapter.id, project: viewpoint.project });
  if (items.some(isAnnounced)) return undefined;
  const ran = winnerIn(before);
  const lost = (ran && !winnerIn(after)) || (had.length > 0 && has.length === 0);
  const entry = lost ? (ran ?? had[0]) : gone.find((one) => declaredFor(comparison, 'removes', one).length === 0);
  if (!entry) return undefined;
  const reason = after.entries.find((other) => sameLocation(comparison, entry, other))?.reason;
  return `lose ${name}, which it reads from ${draft.displayPath(entry.file)}${reason ? ` (${reason})` : ''}`;
};

/**
 * An administrator's policy matches a server by its command line, so wrapping can evade a ban or fall off an
 * allow-list.
 */
const breaksPolicy: HarmCheck = (comparison) => {
  const { name, before, after, draft } = comparison;
  for (const entry of usableIn(after)) {
    const old = usableIn(before).find((other) => sameLocation(comparison, entry, other));
    if (old && sameValue(old.written, entry.written)) continue;
    const { launch } = entry;
    const inner = launch?.transport === 'stdio' && wrapLineOf(launch) && { ...entry, launch: serverBehind(launch) };
    const [was, is] = [old && before.resolution.blocker?.(old), after.resolution.blocker?.(entry)];
    const bans = [inner ? after.resolution.blocker?.(inner) : undefined, is ? undefined : was];
    const ban = bans.find((rule) => rule?.key === 'deniedMcpServers');
    if (ban) return `have ${name} in a form that gets past ${ban.key} in ${draft.displayPath(ban.file)}`;
    if (old && is && !was) return `block ${name} by ${is.key} in ${draft.displayPath(is.file)}`;
  }
  return undefined;
};

const startsUnasked: HarmCheck = (comparison) => {
  const { name, before, after, draft } = comparison;
  const runs = winnerIn(after);
  if (!runs || winnerIn(before) || declaredFor(comparison, 'promotes', runs).length > 0) return undefined;
  const reason = before.entries.find((other) => sameLocation(comparison, runs, other))?.reason;
  return `start ${name} from ${draft.displayPath(runs.file)}, which it leaves out now${reason ? ` (${reason})` : ''}`;
};

const runsSomethingElse: HarmCheck = (comparison) => {
  const { name, before, after, draft } = comparison;
  const [ran, runs] = [winnerIn(before), winnerIn(after)];
  if (!ran || !runs) return undefined;
  const chosen = isDeclared(comparison, 'promotes', runs);
  const source = `from ${draft.displayPath(runs.file)}`;
  if (!chosen && !startSameServer(ran.launch, runs.launch, draft))
    return `run a different server as ${name}, ${source}`;
  const { dropped, altered } = compareVariables(ran.launch, runs.launch);
  if (dropped.length > 0) return `run ${name} ${source} without ${dropped.join(', ')}`;
  return altered.length > 0 && !chosen ? `run ${name} ${source} with another ${altered.join(', ')}` : undefined;
};

const cannotStart: HarmCheck = ({ name, before, after, items }) => {
  const [ran, runs] = [winnerIn(before), winnerIn(after)];
  const installs = items.flatMap((item) => (item.kind === 'install' ? item.install : []));
  const missing = ran && !missingProgram(ran.launch, []) && missingProgram(runs?.launch, installs);
  return missing ? `lose ${name}, since it would not find ${missing} until you install that` : undefined;
};

function listedNames(value: unknown): string[] {
  return isRecord(value) ? Object.values(value).flatMap(listedNames) : Array.isArray(value) ? stringsOf(value) : [];
}

/** `fix` may not know the server's tools, so every string in the entries' own lists is also tried as a tool name. */
const losesTool: HarmCheck = ({ name, before, after, tools }) => {
  const listed = [...before.entries, ...after.entries].flatMap(({ raw }) =>
    listedNames({ ...raw, command: [], args: [] }),
  );
  const candidates = [...new Set([...tools, ...listed, UNNAMED_TOOL])].map((tool) => ({ name: tool, faults: [] }));
  const [hid, hides] = [before, after].map((resolved) => {
    const winner = winnerIn(resolved);
    return winner && resolved.resolution.viewTools(winner, candidates).hidden;
  });
  const lost = hid && hides?.find((tool) => !hid.some((other) => other.name === tool.name));
  return lost && `lose ${lost.name === UNNAMED_TOOL ? 'tools' : `the tool ${lost.name}`} of ${name} (${lost.by})`;
};

const changesOtherServer: HarmCheck = ({ name, items }) =>
  items.some((item) => item.kind === 'repair' && item.server === name)
    ? undefined
    : `find ${name} changed, which is not being repaired`;

const CHECKS = [
  losesServer,
  breaksPolicy,
  startsUnasked,
  runsSomethingElse,
  cannotStart,
  losesTool,
  changesOtherServer,
];

/** Why the plan may not go ahead, as a sentence. It holds no value from a config but the names of commands and tools. */
export function harmIn(comparison: ServerComparison): string | undefined {
  const { viewpoint, before, after, draft } = comparison;
  const [old, now] = [before, after].map(({ entries }) =>
    entries.map(({ file, path, state, raw }) => [file, path, state, raw]),
  );
  if (sameValue(old, now)) return undefined;
  const harm = CHECKS.map((check) => check(comparison)).find(Boolean);
  const where = viewpoint.elsewhere ? ` in ${draft.displayPath(viewpoint.project)}` : '';
  return harm && `${CLIENT_TITLES[viewpoint.adapter.id]}${where} would ${harm}.`;
}
