// Running the repair steps (move, reduce to one scope, wrap) on the config entries of one server.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ConfigEntry } from '../clients/adapter.js';
import { entryKey, type RegisteredServer, type ServerConfig } from '../clients/discovery.js';
import type { Finding } from '../model/snapshot.js';
import { messageOf } from '../model/text.js';
import { codeAdvice, oldInstanceAdvice, reconnectItems } from './advice.js';
import { sameValue } from './edit/syntax.js';
import type { StepContext, PlanItem } from './steps/context.js';
import type { RepairOptions } from './options.js';
import { RefusalError } from './refusal-error.js';
import type { DraftResolver } from './draft-resolver.js';
import type { RepairInput } from './input.js';
import { moveIgnored } from './steps/move.js';
import { reduceScopes } from './steps/scopes.js';
import { addFallback, addFlags, repoint } from './steps/update-wrapper.js';
import { supervise, unwrap } from './steps/wrap.js';

export type PlanContext = Pick<StepContext, 'host' | 'launcher' | 'options' | 'draft'> & {
  readonly input: RepairInput;
  readonly resolveDraft: DraftResolver;
  /**
   * Called after a step for the named server. Throws a `RefusalError` if the guard finds that the draft harms a client.
   * `items` say which changes are intended.
   */
  readonly assertSafe: (name: string, items: readonly PlanItem[]) => void;
};

type ServerTask = {
  readonly server: RegisteredServer;
  readonly configs: readonly ServerConfig[];
  readonly findings: readonly Finding[];
  /** The items that the plan already has. */
  readonly earlier: readonly PlanItem[];
  /** An earlier part of the plan has changed the entries that these configs read. */
  readonly changedEarlier?: boolean;
};

/** Each round can only move, remove or wrap an entry that the last one left, so few are ever needed. */
const MAX_FOLLOW_UPS = 4;

const isRepair = ({ kind }: PlanItem): boolean => kind === 'repair';

function stepsFor({ unwrap: unwrapping, only }: RepairOptions): readonly ((stepContext: StepContext) => void)[] {
  if (unwrapping) return [unwrap];
  return only === 'wrap'
    ? [supervise, repoint]
    : [moveIgnored, reduceScopes, addFlags, supervise, repoint, addFallback];
}

export function skipped(text: string): PlanItem {
  return { kind: 'skipped', line: { text, tone: 'warning' } };
}

/** A refusal is shown as a warning and any other exception as an error. Neither stops the repair of other servers. */
export function skippedBecause({ name, masker }: RegisteredServer, error: unknown): PlanItem {
  const text = `${name}: ${masker.text(messageOf(error))}`;
  return error instanceof RefusalError ? skipped(text) : { kind: 'skipped', line: { text, tone: 'error' } };
}

export function showsSlowStart({ rule, cause }: Finding): boolean {
  return rule === 'misses-first-turn' || (cause === 'startup-timeout' && rule !== 'probe-failed');
}

export function needsRepair({ rule, severity, cause }: Finding): boolean {
  // A healthy server is wrapped only on request, and a wrapper does not help one that never started.
  return rule === 'unsupervised' ? severity !== 'info' : rule !== 'disconnected' || cause === undefined;
}

/**
 * The server's configs, without those that have the same entries in the same states. They can differ: a headless agent
 * runs an unapproved entry that an interactive one does not.
 */
function distinctConfigs({ main, configs }: RegisteredServer): ServerConfig[] {
  const layout = ({ entries }: ServerConfig): string =>
    entries.map((entry) => entryKey(entry) + entry.state).join('\n');
  return [main, ...configs].filter(
    (config, index, all) => all.findIndex((other) => layout(other) === layout(config)) === index,
  );
}

/** From every client that has the server, whichever of them the edit was made for. */
function editWarnings({ name, configs }: RegisteredServer, resolveDraft: DraftResolver): PlanItem[] {
  const warnings = configs.flatMap((config) => {
    const { winner, resolution } = config;
    const warning = winner && resolution.editWarning?.(winner);
    if (!warning) return [];
    const now = resolveDraft(config, name, false).entries.find(({ key }) => key === winner.key);
    return now && !sameValue(now.raw, winner.raw) ? warning : [];
  });
  return [...new Set(warnings)].map((text) => ({ kind: 'note', line: { text, tone: 'warning' } }));
}

function runSteps(
  context: PlanContext,
  { server, configs, findings, earlier, changedEarlier = false }: ServerTask,
): PlanItem[] {
  const { draft, options, resolveDraft, assertSafe } = context;
  const items: PlanItem[] = [];
  const attempt = (part: () => void): void => {
    const rollBack = draft.checkpoint();
    const itemCount = items.length;
    const { revision } = draft;
    try {
      part();
      if (draft.revision !== revision) assertSafe(server.name, [...earlier, ...items]);
    } catch (error) {
      if (draft.revision !== revision) rollBack();
      items.splice(itemCount, Infinity, skippedBecause(server, error));
    }
  };

  // A live agent's flags, such as --strict-mcp-config, can turn off an entry that every other session runs.
  const asNewSession = server.configs.every(({ agent, winner }) => agent && !winner);
  for (const config of configs) {
    // No file has a say in such a server, not even one with an entry of its name.
    const inCode = config.entries.find(({ scope }) => scope === 'code');
    if (inCode) {
      items.push(...codeAdvice(inCode, options));
      continue;
    }
    const stepContext: StepContext = {
      ...context,
      name: server.name,
      serverId: server.id,
      config,
      selectedProjects: context.input.snapshot.projects,
      hasFinding: (rule) => findings.some((finding) => finding.rule === rule && needsRepair(finding)),
      isTooSlow: findings.some(showsSlowStart),
      probe: context.input.snapshot.servers.find(({ id }) => id === server.id)?.probe,
      changed: () => changedEarlier || items.some(isRepair),
      resolution: () => resolveDraft(config, server.name, asNewSession),
      entries: () => {
        const entries = resolveDraft(config, server.name, asNewSession).entries.filter(
          ({ name }) => name === server.name,
        );
        for (const entry of entries) draft.dependOn(entry);
        return entries;
      },
      addItem: (item) => items.push(item),
      attempt,
    };
    for (const step of stepsFor(options)) attempt(() => step(stepContext));
  }
  if (!items.some(isRepair)) return items;
  const advice = [...reconnectItems(server), ...oldInstanceAdvice(server, context.input, context.host)];
  return [...advice, ...items, ...editWarnings(server, resolveDraft)];
}

export function planEntries(
  context: PlanContext,
  server: RegisteredServer,
  findings: readonly Finding[],
  earlier: readonly PlanItem[],
): PlanItem[] {
  return runSteps(context, { server, configs: distinctConfigs(server), findings, earlier });
}

/**
 * A repair for one client can activate an entry for another that reads the same file, or make a refused step possible.
 * So the steps run again for the changed servers, until a second `fix` would find nothing to do.
 */
export async function followUp(
  context: PlanContext,
  servers: readonly RegisteredServer[],
  findingsOf: (serverId: string) => readonly Finding[],
  earlier: readonly PlanItem[],
): Promise<PlanItem[]> {
  const changed = servers.filter(({ id }) => earlier.some((item) => item.kind === 'repair' && item.serverId === id));
  const items: PlanItem[] = [];
  for (let round = 0, itemCount = -1; round < MAX_FOLLOW_UPS && items.length > itemCount; round += 1) {
    itemCount = items.length;
    for (const repaired of changed) {
      await nextTurn();
      for (const config of context.input.clientConfigs) {
        const named = (entries: readonly ConfigEntry[]): ConfigEntry[] =>
          entries.filter(({ name }) => name === repaired.name);
        const [entries = [], now = []] = [config.resolution, context.resolveDraft(config, repaired.name, false)].map(
          (one) => named(one.entries),
        );
        const own = servers.find(
          ({ name, configs }) => name === repaired.name && configs.some((one) => one.resolution === config.resolution),
        );
        // This client already had a server of that name, and the user did not select it.
        if (!own && entries.length > 0) continue;
        const running = (list: readonly ConfigEntry[]): unknown =>
          list.filter(({ state }) => state !== 'ignored').map(({ raw }) => raw);
        const more = runSteps(context, {
          server: own ?? repaired,
          configs: [{ ...config, entries }],
          findings: own ? findingsOf(own.id) : [],
          earlier: [...earlier, ...items],
          changedEarlier: !sameValue(running(entries), running(now)),
        });
        if (more.some(isRepair)) items.push(...more);
      }
    }
  }
  return items;
}
