// Running the steps of a repair on the entries of one server.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ConfigEntry } from '../clients/adapter.js';
import { entryKey, type RegisteredServer, type ServerConfig } from '../clients/discovery.js';
import type { Finding } from '../model/snapshot.js';
import { messageOf } from '../model/text.js';
import { leftoverAdvice, reconnectAdvice } from './advice.js';
import { sameValue } from './edit/syntax.js';
import type { StepContext, PlanItem } from './steps/context.js';
import type { RepairOptions } from './options.js';
import { RefusalError } from './refusal-error.js';
import type { DraftResolver } from './draft-resolver.js';
import type { RepairInput } from './input.js';
import { moveIgnored } from './steps/move.js';
import { reduceScopes } from './steps/scopes.js';
import { repoint, supervise, unwrap } from './steps/wrap.js';

export type PlanContext = Pick<StepContext, 'host' | 'installation' | 'options' | 'draft'> & {
  readonly input: RepairInput;
  readonly reread: DraftResolver;
  /** Throws a `Refusal` if the draft may not stand, with all that has been said of it. */
  readonly assertSafe: (items: readonly PlanItem[]) => void;
};

type ServerTask = {
  readonly server: RegisteredServer;
  readonly configs: readonly ServerConfig[];
  readonly findings: readonly Finding[];
  /** All that the plan has said so far. */
  readonly earlier: readonly PlanItem[];
  /** An earlier part of the plan has changed what these standings read. */
  readonly affected?: boolean;
};

/** Each round can only move, remove or wrap an entry that the last one left, so few are ever needed. */
const MAX_FOLLOW_UPS = 4;

const isDone = ({ kind }: PlanItem): boolean => kind === 'done';

function stepsFor({ unwrap: unwrapping, only }: RepairOptions): readonly ((job: StepContext) => void)[] {
  if (unwrapping) return [unwrap];
  return only === 'wrap' ? [supervise] : [moveIgnored, reduceScopes, supervise, repoint];
}

export function skipped(text: string): PlanItem {
  return { kind: 'left', line: { text, tone: 'warning' } };
}

/** A refusal is an answer; anything else is a failure, though only of this server's repair. */
export function skippedBecause({ name, masker }: RegisteredServer, error: unknown): PlanItem {
  const text = `${name}: ${masker.text(messageOf(error))}`;
  return error instanceof RefusalError ? skipped(text) : { kind: 'left', line: { text, tone: 'error' } };
}

export function callsForRepair({ rule, severity, cause }: Finding): boolean {
  // A healthy server is wrapped only on request, and a wrapper does not help one that never started.
  return rule === 'unsupervised' ? severity !== 'info' : rule !== 'disconnected' || cause === undefined;
}

/** One for each different reading: a headless agent, say, runs an entry that an interactive one does not. */
function readingsOf({ main, configs }: RegisteredServer): ServerConfig[] {
  const layout = ({ entries }: ServerConfig): string =>
    entries.map((entry) => entryKey(entry) + entry.state).join('\n');
  return [main, ...configs].filter(
    (config, index, all) => all.findIndex((other) => layout(other) === layout(config)) === index,
  );
}

function runSteps(
  context: PlanContext,
  { server, configs, findings, earlier, affected = false }: ServerTask,
): PlanItem[] {
  const { draft, options, reread, assertSafe } = context;
  const items: PlanItem[] = [];
  const attempt = (part: () => void): void => {
    const takeBack = draft.checkpoint();
    const said = items.length;
    const { revision } = draft;
    try {
      part();
      if (draft.revision !== revision) assertSafe([...earlier, ...items]);
    } catch (error) {
      if (draft.revision !== revision) takeBack();
      items.splice(said, Infinity, skippedBecause(server, error));
    }
  };

  // A live agent's flags, such as --strict-mcp-config, can turn off an entry that every other session runs.
  const asNewSession = server.configs.every(({ agent, winner }) => agent && !winner);
  for (const config of configs) {
    const job: StepContext = {
      ...context,
      name: server.name,
      serverId: server.id,
      config,
      hasFinding: (rule) => findings.some((finding) => finding.rule === rule && callsForRepair(finding)),
      changed: () => affected || items.some(isDone),
      resolution: () => reread(config, asNewSession),
      entries: () => {
        const entries = reread(config, asNewSession).entries.filter(({ name }) => name === server.name);
        for (const entry of entries) draft.relyOn(entry);
        return entries;
      },
      addItem: (item) => items.push(item),
      attempt,
    };
    for (const step of stepsFor(options)) attempt(() => step(job));
  }
  if (!items.some(isDone)) return items;
  return [...reconnectAdvice(server), ...leftoverAdvice(server, context.input, context.host), ...items];
}

export function planEntries(
  context: PlanContext,
  server: RegisteredServer,
  findings: readonly Finding[],
  earlier: readonly PlanItem[],
): PlanItem[] {
  return runSteps(context, { server, configs: readingsOf(server), findings, earlier });
}

/**
 * One client's repair can bring an entry into play for another that reads the same file, or clear the way for a step
 * that was refused. So the steps run again for the names that were changed, until a second `fix` would find no work.
 */
export async function followUp(
  context: PlanContext,
  servers: readonly RegisteredServer[],
  findingsOf: (serverId: string) => readonly Finding[],
  earlier: readonly PlanItem[],
): Promise<PlanItem[]> {
  const changed = servers.filter(({ id }) => earlier.some((item) => item.kind === 'done' && item.serverId === id));
  const items: PlanItem[] = [];
  for (let round = 0, said = -1; round < MAX_FOLLOW_UPS && items.length > said; round += 1) {
    said = items.length;
    for (const cause of changed) {
      await nextTurn();
      for (const view of context.input.clientConfigs) {
        const named = (entries: readonly ConfigEntry[]): ConfigEntry[] =>
          entries.filter(({ name }) => name === cause.name);
        const [entries = [], now = []] = [view.resolution, context.reread(view, false)].map((one) =>
          named(one.entries),
        );
        const own = servers.find(
          ({ name, configs }) => name === cause.name && configs.some((one) => one.resolution === view.resolution),
        );
        // It had the name already, under a server that the user did not pick.
        if (!own && entries.length > 0) continue;
        const running = (list: readonly ConfigEntry[]): unknown =>
          list.filter(({ state }) => state !== 'ignored').map(({ raw }) => raw);
        const more = runSteps(context, {
          server: own ?? cause,
          configs: [{ ...view, entries }],
          findings: own ? findingsOf(own.id) : [],
          earlier: [...earlier, ...items],
          affected: !sameValue(running(entries), running(now)),
        });
        if (more.some(isDone)) items.push(...more);
      }
    }
  }
  return items;
}
