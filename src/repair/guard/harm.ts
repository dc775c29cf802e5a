// The invariant of every repair, for one server of one client: what differs between two readings, and may not.
import type { ConfigEntry, EntryLocation, ResolvedConfig } from '../../clients/adapter.js';
import { CLIENT_TITLES } from '../../model/client.js';
import { unwrapped, wrapLineOf } from '../../files/wrap-line.js';
import { isRecord, stringsOf } from '../../model/record.js';
import type { Draft } from '../draft.js';
import { sameValue } from '../edit/syntax.js';
import type { PlanItem } from '../steps/context.js';
import { compareVariables, missingProgram, startSameServer } from './launches.js';
import type { Viewpoint } from './viewpoints.js';

/** One name in one reading. */
type ResolvedServer = { readonly resolution: ResolvedConfig; readonly entries: readonly ConfigEntry[] };

export type ServerComparison = {
  readonly viewpoint: Viewpoint;
  readonly name: string;
  readonly before: ResolvedServer;
  readonly after: ResolvedServer;
  readonly draft: Draft;
  /** What the plan says that it does. */
  readonly items: readonly PlanItem[];
  /** The tools that the server is known to offer. */
  readonly tools: readonly string[];
};

/** Says what the client would do, as a phrase, if that is harm. */
type HarmCheck = (comparison: ServerComparison) => string | undefined;

/** Stands for the tools that no filter names, which a new allow-list would take away. */
const UNNAMED_TOOL = 'any_other_tool';

const winnerIn = ({ entries }: ResolvedServer): ConfigEntry | undefined =>
  entries.find(({ state }) => state === 'active');
/** Those that run, or would once they are approved, switched on or uncovered. */
const usableIn = ({ entries }: ResolvedServer): ConfigEntry[] =>
  entries.filter(({ state }) => state !== 'ignored' && state !== 'invalid');

function samePlace({ draft }: ServerComparison, one: EntryLocation, other: EntryLocation): boolean {
  return sameValue(one.path, other.path) && draft.isSameFile(one.file, other.file);
}

/** The clients for which the plan says that it removes this entry, or makes it the one that runs. */
function declaredFor(comparison: ServerComparison, kind: 'removes' | 'promotes', entry: ConfigEntry): string[] {
  return comparison.items.flatMap((item) =>
    item.kind === kind && samePlace(comparison, item.place, entry) ? item.client : [],
  );
}

function isDeclared(comparison: ServerComparison, kind: 'removes' | 'promotes', entry: ConfigEntry): boolean {
  return declaredFor(comparison, kind, entry).includes(comparison.viewpoint.adapter.id);
}

const losesServer: HarmCheck = (comparison) => {
  const { name, before, after, viewpoint, draft } = comparison;
  const [had, has] = [usableIn(before), usableIn(after)];
  const gone = had.filter((entry) => !has.some((other) => samePlace(comparison, entry, other)));
  // Keeping one project's entry alone means that the client's other projects go without, and the preview says so.
  if (viewpoint.elsewhere && gone.some((entry) => isDeclared(comparison, 'removes', entry))) return undefined;
  const ran = winnerIn(before);
  const lost = (ran && !winnerIn(after)) || (had.length > 0 && has.length === 0);
  const entry = lost ? (ran ?? had[0]) : gone.find((one) => declaredFor(comparison, 'removes', one).length === 0);
  if (!entry) return undefined;
  const reason = after.entries.find((other) => samePlace(comparison, entry, other))?.reason;
  return `lose ${name}, which it reads from ${draft.show(entry.file)}${reason ? ` (${reason})` : ''}`;
};

/** A policy knows a server by its command line, so wrapping can take it past a ban, or off a list of those allowed. */
const breaksPolicy: HarmCheck = (comparison) => {
  const { name, before, after, draft } = comparison;
  for (const entry of usableIn(after)) {
    const old = usableIn(before).find((other) => samePlace(comparison, entry, other));
    if (old && sameValue(old.written, entry.written)) continue;
    const { launch } = entry;
    const inner = launch?.transport === 'stdio' && wrapLineOf(launch) && { ...entry, launch: unwrapped(launch) };
    const [was, is] = [old && before.resolution.blocker?.(old), after.resolution.blocker?.(entry)];
    const bans = [inner ? after.resolution.blocker?.(inner) : undefined, is ? undefined : was];
    const ban = bans.find((rule) => rule?.key === 'deniedMcpServers');
    if (ban) return `have ${name} in a form that gets past ${ban.key} in ${draft.show(ban.file)}`;
    if (old && is && !was) return `block ${name} by ${is.key} in ${draft.show(is.file)}`;
  }
  return undefined;
};

const startsUnasked: HarmCheck = (comparison) => {
  const { name, before, after, draft } = comparison;
  const runs = winnerIn(after);
  if (!runs || winnerIn(before) || declaredFor(comparison, 'promotes', runs).length > 0) return undefined;
  const reason = before.entries.find((other) => samePlace(comparison, runs, other))?.reason;
  return `start ${name} from ${draft.show(runs.file)}, which it leaves out now${reason ? ` (${reason})` : ''}`;
};

const runsSomethingElse: HarmCheck = (comparison) => {
  const { name, before, after, draft } = comparison;
  const [ran, runs] = [winnerIn(before), winnerIn(after)];
  if (!ran || !runs) return undefined;
  const chosen = isDeclared(comparison, 'promotes', runs);
  const source = `from ${draft.show(runs.file)}`;
  if (!chosen && !startSameServer(ran.launch, runs.launch, draft))
    return `run a different server as ${name}, ${source}`;
  const { dropped, altered } = compareVariables(ran.launch, runs.launch);
  if (dropped.length > 0) return `run ${name} ${source} without ${dropped.join(', ')}`;
  return altered.length > 0 && !chosen ? `run ${name} ${source} with another ${altered.join(', ')}` : undefined;
};

const cannotStart: HarmCheck = ({ name, before, after, items }) => {
  const [ran, runs] = [winnerIn(before), winnerIn(after)];
  const instances = items.flatMap((item) => (item.kind === 'copy' ? item.copy : []));
  const missing = ran && !missingProgram(ran.launch, []) && missingProgram(runs?.launch, instances);
  return missing ? `lose ${name}, since it would not find ${missing} until you install that` : undefined;
};

function listedNames(value: unknown): string[] {
  return isRecord(value) ? Object.values(value).flatMap(listedNames) : Array.isArray(value) ? stringsOf(value) : [];
}

/** `fix` starts no server to list its tools, so every name in the entries' own lists is tried as one. */
const losesTool: HarmCheck = ({ name, before, after, tools }) => {
  const listed = [...before.entries, ...after.entries].flatMap(({ raw }) =>
    listedNames({ ...raw, command: [], args: [] }),
  );
  const candidates = [...new Set([...tools, ...listed, UNNAMED_TOOL])].map((tool) => ({ name: tool, faults: [] }));
  const [hid, hides] = [before, after].map((reading) => {
    const winner = winnerIn(reading);
    return winner && reading.resolution.viewTools(winner, candidates).hidden;
  });
  const lost = hid && hides?.find((tool) => !hid.some((other) => other.name === tool.name));
  return lost && `lose ${lost.name === UNNAMED_TOOL ? 'tools' : `the tool ${lost.name}`} of ${name} (${lost.by})`;
};

const changesBystander: HarmCheck = ({ name, items }) =>
  items.some((item) => item.kind === 'done' && item.server === name)
    ? undefined
    : `find ${name} changed, which is not being repaired`;

const CHECKS = [losesServer, breaksPolicy, startsUnasked, runsSomethingElse, cannotStart, losesTool, changesBystander];

/** Why the plan may not go ahead, as a sentence. It holds no value from a config but the names of commands and tools. */
export function harmIn(comparison: ServerComparison): string | undefined {
  const { viewpoint, before, after, draft } = comparison;
  const [old, now] = [before, after].map(({ entries }) =>
    entries.map(({ file, path, state, raw }) => [file, path, state, raw]),
  );
  if (sameValue(old, now)) return undefined;
  const harm = CHECKS.map((check) => check(comparison)).find(Boolean);
  const where = viewpoint.elsewhere ? ` in ${draft.show(viewpoint.project)}` : '';
  return harm && `${CLIENT_TITLES[viewpoint.adapter.id]}${where} would ${harm}.`;
}
