// Step 3: does the client take what the server offers, in time, and keep up with it?
import { formatDuration } from '../model/amounts.js';
import { roomFor } from '../model/acceptance.js';
import { CLIENT_TITLES, type ClientId } from '../model/client.js';
import type { FetchedTools } from '../model/journal.js';
import type { ClientRefusal, ServerObservations } from '../model/observations.js';
import { count, oneLine } from '../model/text.js';
import { howToReconnect, listOf, sentence } from './phrases.js';
import type { DraftFinding, ServerRule } from './rule.js';

/** How long a client that lists again is given to do so. */
const RELIST_GRACE_MS = 30_000;

/** Why this client takes none of the server's tools, if it does not. */
export function refusalFor({ audit }: ServerObservations, client: ClientId): ClientRefusal | undefined {
  return audit.refusals?.find((refusal) => refusal.client === client);
}

export const serverRefused: ServerRule = ({ audit, registered }) =>
  (audit.refusals ?? [])
    // A list that was cut short is a failed probe, and is reported as one.
    .filter(({ kind }) => kind !== 'pages')
    .map(({ client, kind, reason, fix }): DraftFinding => {
      const adapter = registered.configs.find(({ adapter }) => adapter.id === client)?.adapter ?? registered.adapter;
      const { confirmed } = adapter.accepts;
      return {
        rule: 'server-refused',
        ...(kind === 'slow' && { cause: 'startup-timeout' }),
        severity: confirmed ? undefined : 'warning',
        message: sentence(`${CLIENT_TITLES[client]} ${confirmed ? 'takes' : 'may take'} none of its tools: ${reason}`),
        fix,
      };
    });

/** Whether a headless agent of this client is running that has not yet had an answer to a call. */
function isAwaitedHeadless({ connections, wrappers }: ServerObservations, client: ClientId): boolean {
  if (wrappers.some(({ status }) => status?.evidence?.workedAt !== undefined)) return false;
  return connections.some(
    ({ agent, connection }) =>
      agent.client === client && agent.mode === 'headless' && connection.workedAt === undefined,
  );
}

/** Only information while no headless agent depends on the server: a person takes longer than this to type. */
export const missesFirstTurn: ServerRule = (subject, { production }) => {
  const { startMs } = subject.audit;
  const byClient = new Map(subject.registered.configs.filter(({ winner }) => winner).map((one) => [one.adapter, one]));
  return [...byClient.values()].flatMap(({ adapter: { id, accepts }, winner }): DraftFinding[] => {
    const { firstTurn } = winner?.limits ?? accepts.limits;
    if (!firstTurn?.raise || startMs === undefined || startMs <= firstTurn.ms || refusalFor(subject, id)) return [];
    return [
      {
        rule: 'misses-first-turn',
        severity: production || isAwaitedHeadless(subject, id) ? 'warning' : undefined,
        message: `It takes ${formatDuration(startMs)} to start. A headless ${CLIENT_TITLES[id]} waits about ${formatDuration(firstTurn.ms)}, and then begins without its tools.`,
        fix: sentence(`Run it under mcptether wrap --fast-start, or ${firstTurn.raise(roomFor(startMs))}`),
      },
    ];
  });
};

/** How the server's tools differ from an agent's. A wrapper sees every change, and two probes show an added tool. */
function unseenChange(
  { wrappers, registered, server, audit }: ServerObservations,
  now: number,
): Omit<NonNullable<FetchedTools['changed']>, 'at'> | undefined {
  const { listsAgain, listsAtNextTurn } = registered.adapter.accepts;
  const overdue = wrappers.flatMap(({ status }) => {
    const { tools: { changed } = {}, workedAt = 0 } = status?.evidence ?? {};
    const lastChance = listsAtNextTurn ? workedAt : now;
    return changed && (!listsAgain || lastChance - changed.at > RELIST_GRACE_MS) ? changed : [];
  });
  if (wrappers.length > 0) return overdue[0];
  const added = server.tools?.hidden.flatMap(({ name, kind }) => (kind === 'unlisted' ? name : [])) ?? [];
  return added.length > 0 && !audit.unreadPages?.length ? { added, removed: [] } : undefined;
}

export const staleList: ServerRule = (subject, { now }) => {
  const { adapter, masker, name } = subject.registered;
  const changed = unseenChange(subject, now);
  if (!changed) return [];
  const agent = subject.connections.find(({ agent }) => agent.client === adapter.id)?.agent;
  const safe = (tools: readonly string[]): string[] => tools.map((tool) => oneLine(masker.name(tool), 200));
  const [added, removed] = [safe(changed.added), safe(changed.removed)];
  const effects = [
    added.length > 0 && `lacks ${count(added.length, 'new tool')} (${listOf(added)})`,
    removed.length > 0 && `is still offered ${count(removed.length, 'removed tool')} (${listOf(removed)})`,
  ].filter(Boolean);
  return [
    {
      rule: 'stale-tool-list',
      tools: [...added, ...removed],
      message: `Its tools have changed, and ${CLIENT_TITLES[adapter.id]} has not listed them again: the model ${effects.join(' and ') || 'has outdated definitions'}.`,
      fix: sentence(howToReconnect(adapter, name, agent)),
    },
  ];
};

export const unreadPages: ServerRule = ({ audit, server, registered, lastProbe }) => {
  const tools = audit.unreadPages ?? [];
  if (registered.adapter.accepts.readsLaterPages || (tools.length === 0 && !lastProbe.incomplete)) return [];
  const lacks = tools.length > 0 ? `${count(tools.length, 'tool')}: ${listOf(tools)}` : 'those on the later pages';
  return [
    {
      rule: 'tool-invalid',
      tools,
      message: `${CLIENT_TITLES[server.client]} reads only the first page of a tool list, so the model lacks ${lacks}.`,
      fix: 'Make the server send all of its tools in one page.',
    },
  ];
};
