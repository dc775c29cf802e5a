// Running the steps of a repair on the entries of one server.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ConfigEntry } from '../clients/adapter.js';
import { entryKey, type RegisteredServer, type ServerConfig } from '../clients/discovery.js';
import type { Finding } from '../model/snapshot.js';
import { messageOf } from '../model/text.js';
import { leftoverAdvice, reconnectAdvice } from './advice.js';
import { sameValue } from './edit/syntax.js';
import type { Job, Remark } from './job.js';
import type { RepairOptions } from './options.js';
import { Refusal } from './refusal.js';
import type { Rereader } from './reread.js';
import type { Situation } from './situation.js';
import { moveIgnored } from './steps/move.js';
import { reduceScopes } from './steps/scopes.js';
import { repoint, supervise, unwrap } from './steps/wrap.js';

export type Context = Pick<Job, 'host' | 'installation' | 'options' | 'draft'> & {
  readonly situation: Situation;
  readonly reread: Rereader;
  /** Throws a `Refusal` if the draft may not stand, with all that has been said of it. */
  readonly vet: (remarks: readonly Remark[]) => void;
};

type Task = {
  readonly server: RegisteredServer;
  readonly configs: readonly ServerConfig[];
  readonly findings: readonly Finding[];
  /** All that the plan has said so far. */
  readonly earlier: readonly Remark[];
  /** An earlier part of the plan has changed what these standings read. */
  readonly affected?: boolean;
};

/** Each round can only move, remove or wrap an entry that the last one left, so few are ever needed. */
const MAX_FOLLOW_UPS = 4;

const isDone = ({ kind }: Remark): boolean => kind === 'done';

function stepsFor({ unwrap: unwrapping, only }: RepairOptions): readonly ((job: Job) => void)[] {
  if (unwrapping) return [unwrap];
  return only === 'wrap' ? [supervise] : [moveIgnored, reduceScopes, supervise, repoint];
}

export function left(text: string): Remark {
  return { kind: 'left', line: { text, tone: 'warning' } };
}

/** A refusal is an answer; anything else is a failure, though only of this server's repair. */
export function refusalOf({ name, masker }: RegisteredServer, error: unknown): Remark {
  const text = `${name}: ${masker.text(messageOf(error))}`;
  return error instanceof Refusal ? left(text) : { kind: 'left', line: { text, tone: 'error' } };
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

function runSteps(context: Context, { server, configs, findings, earlier, affected = false }: Task): Remark[] {
  const { draft, options, reread, vet } = context;
  const remarks: Remark[] = [];
  const attempt = (part: () => void): void => {
    const takeBack = draft.mark();
    const said = remarks.length;
    const { revision } = draft;
    try {
      part();
      if (draft.revision !== revision) vet([...earlier, ...remarks]);
    } catch (error) {
      if (draft.revision !== revision) takeBack();
      remarks.splice(said, Infinity, refusalOf(server, error));
    }
  };

  // A live agent's flags, such as --strict-mcp-config, can turn off an entry that every other session runs.
  const asNewSession = server.configs.every(({ agent, winner }) => agent && !winner);
  for (const config of configs) {
    const job: Job = {
      ...context,
      name: server.name,
      serverId: server.id,
      config,
      raised: (rule) => findings.some((finding) => finding.rule === rule && callsForRepair(finding)),
      changed: () => affected || remarks.some(isDone),
      resolution: () => reread(config, asNewSession),
      entries: () => {
        const entries = reread(config, asNewSession).entries.filter(({ name }) => name === server.name);
        for (const entry of entries) draft.relyOn(entry);
        return entries;
      },
      remark: (remark) => remarks.push(remark),
      attempt,
    };
    for (const step of stepsFor(options)) attempt(() => step(job));
  }
  if (!remarks.some(isDone)) return remarks;
  return [...reconnectAdvice(server), ...leftoverAdvice(server, context.situation, context.host), ...remarks];
}

export function planEntries(
  context: Context,
  server: RegisteredServer,
  findings: readonly Finding[],
  earlier: readonly Remark[],
): Remark[] {
  return runSteps(context, { server, configs: readingsOf(server), findings, earlier });
}

/**
 * One client's repair can bring an entry into play for another that reads the same file, or clear the way for a step
 * that was refused. So the steps run again for the names that were changed, until a second `fix` would find no work.
 */
export async function followUp(
  context: Context,
  servers: readonly RegisteredServer[],
  findingsOf: (serverId: string) => readonly Finding[],
  earlier: readonly Remark[],
): Promise<Remark[]> {
  const changed = servers.filter(({ id }) =>
    earlier.some((remark) => remark.kind === 'done' && remark.serverId === id),
  );
  const remarks: Remark[] = [];
  for (let round = 0, said = -1; round < MAX_FOLLOW_UPS && remarks.length > said; round += 1) {
    said = remarks.length;
    for (const cause of changed) {
      await nextTurn();
      for (const view of context.situation.clientConfigs) {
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
          earlier: [...earlier, ...remarks],
          affected: !sameValue(running(entries), running(now)),
        });
        if (more.some(isDone)) remarks.push(...more);
      }
    }
  }
  return remarks;
}
