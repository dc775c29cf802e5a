// From a situation to everything that one confirmation would do. Nothing is written here.
import type { Resolution } from '../clients/adapter.js';
import { entryKey, type RegisteredServer, type Standing } from '../clients/survey.js';
import { CLIENT_TITLES } from '../model/client.js';
import { type Host, shortPath } from '../model/host.js';
import type { Rule } from '../model/rules.js';
import type { Finding } from '../model/snapshot.js';
import { messageOf } from '../model/text.js';
import { type Change, loadSyntaxes } from './change.js';
import { Draft } from './draft.js';
import type { Job, Remark } from './job.js';
import type { Installation } from './launcher.js';
import type { RepairOptions } from './options.js';
import { Refusal } from './refusal.js';
import type { Orphan, Situation } from './situation.js';
import { moveIgnored } from './steps/move.js';
import { reduceScopes } from './steps/scopes.js';
import { repoint, supervise, unwrap } from './steps/wrap.js';

export type Plan = {
  readonly situation: Situation;
  readonly changes: readonly Change[];
  readonly orphans: readonly Orphan[];
  readonly remarks: readonly Remark[];
};

type Context = Pick<Job, 'host' | 'installation' | 'options' | 'draft'> & { readonly remarks: Remark[] };

/** The findings that a step answers, with a repair or with its own reason for making none. */
const ANSWERED: readonly Rule[] = ['ignored-location', 'supervisor-bypassed', 'naive-restart-loop', 'unsupervised'];
const ANSWERED_BY_FLAG: readonly Rule[] = ['scope-conflict', 'tool-not-whitelisted', 'orphan'];

function stepsFor({ unwrap: unwrapping, only }: RepairOptions): readonly ((job: Job) => void)[] {
  if (unwrapping) return [unwrap];
  return only === 'wrap' ? [supervise] : [moveIgnored, reduceScopes, supervise, repoint];
}

function attempt({ draft, remarks }: Context, server: RegisteredServer, part: () => void): void {
  const takeBack = draft.mark();
  const said = remarks.length;
  try {
    part();
  } catch (error) {
    takeBack();
    const text = `${server.name}: ${server.masker.text(messageOf(error))}`;
    remarks.splice(said, Infinity, {
      kind: 'left',
      line: { text, tone: error instanceof Refusal ? 'warning' : 'error' },
    });
  }
}

/** The client's reading of the draft, made again only after the draft has changed. */
function resolverOf({ host, draft }: Context, { adapter, project, agent, resolution }: Standing): () => Resolution {
  const resolve = (trustProject: boolean): Resolution =>
    adapter.resolve({ host, files: draft, project, agent, trustProject });
  let latest: { readonly revision: number; readonly resolution: Resolution } | undefined;
  return () => {
    if (latest?.revision !== draft.revision) {
      const plain = resolve(false);
      // A view does not say whether --trust-project covered it, but then it approves what the client's files do not.
      const approved = new Set(resolution.entries.filter(({ state }) => state !== 'unapproved').map(entryKey));
      const flagged =
        resolution.trusted &&
        (!plain.trusted ||
          plain.entries.some((entry) => entry.state === 'unapproved' && approved.has(entryKey(entry))));
      latest = { revision: draft.revision, resolution: flagged ? resolve(true) : plain };
    }
    return latest.resolution;
  };
}

function planServer(
  context: Context,
  server: RegisteredServer,
  findings: readonly Finding[],
  resolverFor: (standing: Standing) => () => Resolution,
): void {
  const { draft, remarks, options } = context;
  const start = remarks.length;
  const changed = (): boolean => remarks.slice(start).some(({ kind }) => kind === 'done');
  // Being unsupervised is no fault in itself, so naming the server is not enough to have it wrapped.
  const raised = (rule: Rule): boolean =>
    findings.some((found) => found.rule === rule && (found.severity !== 'info' || rule !== 'unsupervised'));
  const layout = ({ entries }: Standing): string => entries.map((entry) => entryKey(entry) + entry.state).join('\n');
  const standings = [server.main, ...server.standings].filter(
    (standing, index, all) => all.findIndex((other) => layout(other) === layout(standing)) === index,
  );

  for (const standing of standings) {
    const resolution = resolverFor(standing);
    const job: Job = {
      ...context,
      name: server.name,
      standing,
      raised,
      changed,
      resolution,
      entries: () => {
        const entries = resolution().entries.filter(({ name }) => name === server.name);
        for (const entry of entries) draft.relyOn(entry);
        return entries;
      },
      remark: (remark) => remarks.push(remark),
      attempt: (part) => attempt(context, server, part),
    };
    for (const step of stepsFor(options)) job.attempt(() => step(job));
  }
  if (!changed()) return;
  for (const { adapter } of server.standings.filter((standing) => standing.winner ?? standing === server.main)) {
    remarks.push({
      kind: 'reconnect',
      text: `For a running ${CLIENT_TITLES[adapter.id]}: ${adapter.reconnect(server.name)}.`,
    });
  }
}

function isAnswered({ rule }: Finding, repaired: boolean): boolean {
  if (rule === 'disconnected' || rule === 'command-not-found') return repaired;
  return ANSWERED.includes(rule) || ANSWERED_BY_FLAG.includes(rule);
}

function leftOver({ server, message, fix }: Finding): Remark {
  return { kind: 'left', line: { text: `${server ? `${server}: ` : ''}${message} ${fix}`, tone: 'warning' } };
}

export async function planRepairs(
  situation: Situation,
  host: Host,
  installation: Installation,
  options: RepairOptions,
): Promise<Plan> {
  const { serverIds } = options;
  const { snapshot } = situation;
  const servers = situation.servers.filter(({ id }) => serverIds?.includes(id) ?? true);
  const files = servers.flatMap(({ entries }) => entries.flatMap(({ file, belongs }) => [file, belongs?.file ?? file]));
  const draft = new Draft(await loadSyntaxes(files), (file) => shortPath(file, host.home, snapshot.projects[0]));
  const remarks: Remark[] = [];
  const context: Context = { host, installation, options, draft, remarks };
  const resolvers = new Map<Resolution, () => Resolution>();
  const resolverFor = (standing: Standing): (() => Resolution) => {
    const resolver = resolvers.get(standing.resolution) ?? resolverOf(context, standing);
    resolvers.set(standing.resolution, resolver);
    return resolver;
  };
  const everything = !options.unwrap && !options.only;
  const orphans: Orphan[] = [];

  for (const server of servers) {
    const findings = snapshot.findings.filter(
      ({ serverId, severity }) => serverId === server.id && (serverIds !== undefined || severity !== 'info'),
    );
    const start = remarks.length;
    if (serverIds || findings.length > 0 || options.wrap || options.unwrap)
      planServer(context, server, findings, resolverFor);
    if (!everything) continue;
    const repaired = remarks.slice(start).some(({ kind }) => kind === 'done');
    remarks.push(
      ...findings.filter((found) => found.severity !== 'info' && !isAnswered(found, repaired)).map(leftOver),
    );

    const strays = situation.orphans.filter(({ serverId }) => serverId === server.id);
    if (options.endOrphans) orphans.push(...strays);
    else if (strays.length > 0) {
      const text = `${server.name}: It is still running after its agent ended. Add --end-orphans to end it.`;
      remarks.push({ kind: 'left', line: { text, tone: 'warning' } });
    }
  }
  if (everything && !serverIds) {
    remarks.push(
      ...snapshot.findings.filter(({ serverId, severity }) => !serverId && severity !== 'info').map(leftOver),
    );
  }
  return { situation, changes: draft.changes(), orphans, remarks };
}
