// From a situation to everything that one confirmation would do. Nothing is written here.
import { entryKey, type RegisteredServer, type Standing } from '../clients/survey.js';
import { CLIENT_TITLES } from '../model/client.js';
import type { Host } from '../model/host.js';
import { shortPath } from '../model/paths.js';
import type { Rule } from '../model/rules.js';
import type { Finding } from '../model/snapshot.js';
import { messageOf } from '../model/text.js';
import { type Change, loadSyntaxes } from './change.js';
import { Draft } from './draft.js';
import type { Job, Remark } from './job.js';
import type { Installation } from './launcher.js';
import type { RepairOptions } from './options.js';
import { Refusal } from './refusal.js';
import { type Rereader, rereaderOf } from './reread.js';
import type { Orphan, Situation } from './situation.js';
import { moveIgnored } from './steps/move.js';
import { reduceScopes } from './steps/scopes.js';
import { extendWhitelist, isStripped } from './steps/whitelist.js';
import { repoint, supervise, unwrap } from './steps/wrap.js';

export type Plan = {
  readonly situation: Situation;
  readonly changes: readonly Change[];
  readonly orphans: readonly Orphan[];
  readonly remarks: readonly Remark[];
};

type Context = Pick<Job, 'host' | 'installation' | 'options' | 'draft' | 'servers'> & { readonly reread: Rereader };

/** The findings that a step answers, with a repair or with its own reason for making none. */
const ANSWERED: readonly Rule[] = ['ignored-location', 'supervisor-bypassed', 'naive-restart-loop', 'orphan'];

function stepsFor({ unwrap: unwrapping, only }: RepairOptions): readonly ((job: Job) => void)[] {
  if (unwrapping) return [unwrap];
  return only === 'wrap' ? [supervise] : [moveIgnored, reduceScopes, supervise, repoint];
}

function left(text: string): Remark {
  return { kind: 'left', line: { text, tone: 'warning' } };
}

/** A refusal is an answer; anything else is a failure, though only of this server's repair. */
function refusalOf({ name, masker }: RegisteredServer, error: unknown): Remark {
  const text = `${name}: ${masker.text(messageOf(error))}`;
  return error instanceof Refusal ? left(text) : { kind: 'left', line: { text, tone: 'error' } };
}

function callsForRepair({ rule, severity, cause }: Finding): boolean {
  // A healthy server is wrapped only on request, and a wrapper does not help one that never started.
  return rule === 'unsupervised' ? severity !== 'info' : rule !== 'disconnected' || cause === undefined;
}

/** One for each different reading: a headless agent, say, runs an entry that an interactive one does not. */
function readingsOf({ main, standings }: RegisteredServer): Standing[] {
  const layout = ({ entries }: Standing): string => entries.map((entry) => entryKey(entry) + entry.state).join('\n');
  return [main, ...standings].filter(
    (standing, index, all) => all.findIndex((other) => layout(other) === layout(standing)) === index,
  );
}

function planEntries(context: Context, server: RegisteredServer, findings: readonly Finding[]): Remark[] {
  const { draft, options, reread } = context;
  const remarks: Remark[] = [];
  const changed = (): boolean => remarks.some(({ kind }) => kind === 'done');
  const attempt = (part: () => void): void => {
    const takeBack = draft.mark();
    const said = remarks.length;
    try {
      part();
    } catch (error) {
      takeBack();
      remarks.splice(said, Infinity, refusalOf(server, error));
    }
  };

  // A live agent's flags, such as --strict-mcp-config, can turn off an entry that every other session runs.
  const asNewSession = server.standings.every(({ agent, winner }) => agent && !winner);
  for (const standing of readingsOf(server)) {
    const job: Job = {
      ...context,
      name: server.name,
      standing,
      raised: (rule) => findings.some((finding) => finding.rule === rule && callsForRepair(finding)),
      changed,
      resolution: () => reread(standing, asNewSession),
      entries: () => {
        const entries = reread(standing, asNewSession).entries.filter(({ name }) => name === server.name);
        for (const entry of entries) draft.relyOn(entry);
        return entries;
      },
      remark: (remark) => remarks.push(remark),
      attempt,
    };
    for (const step of stepsFor(options)) attempt(() => step(job));
  }
  if (!changed()) return remarks;
  const users = server.standings.filter((standing) => standing.winner ?? standing === server.main);
  const reconnects = users.map(({ adapter }): Remark => {
    return {
      kind: 'reconnect',
      text: `If ${CLIENT_TITLES[adapter.id]} is running, ${adapter.reconnect(server.name)}.`,
    };
  });
  return [...reconnects, ...remarks];
}

/** The errors and warnings that nothing here deals with, in the words of `check`. */
function leftOver(findings: readonly Finding[], remarks: readonly Remark[]): Remark[] {
  const isAnswered = (finding: Finding): boolean => {
    const { rule } = finding;
    if (rule === 'disconnected' || rule === 'command-not-found') {
      return callsForRepair(finding) && remarks.some(({ kind }) => kind === 'done');
    }
    if (rule === 'unsupervised' || rule === 'scope-conflict') return remarks.length > 0;
    return ANSWERED.includes(rule) || isStripped(finding);
  };
  return findings
    .filter((finding) => finding.severity !== 'info' && !isAnswered(finding))
    .map(({ server, message, fix }) => left(`${server ? `${server}: ` : ''}${message} ${fix}`));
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
  const context: Context = {
    host,
    installation,
    options,
    draft,
    servers: situation.servers,
    reread: rereaderOf(host, draft),
  };
  const findingsOf = (id: string | null): Finding[] =>
    snapshot.findings.filter(({ serverId, severity }) => serverId === id && (serverIds ?? severity !== 'info'));
  const narrow = options.unwrap === true || options.only !== undefined;

  const remarks = servers.flatMap((server) => {
    const findings = findingsOf(server.id);
    const concerned = serverIds ?? (findings.length > 0 || options.wrap || options.unwrap);
    const said = concerned ? planEntries(context, server, findings) : [];
    return narrow ? said : [...said, ...leftOver(findings, said)];
  });
  const orphans: Orphan[] = [];
  for (const server of narrow ? [] : servers) {
    for (const { tools = [] } of findingsOf(server.id).filter(isStripped)) {
      const adding = extendWhitelist(context, server, situation.whitelists.get(server.id), tools);
      remarks.push(...(await adding.catch((error: unknown) => [refusalOf(server, error)])));
    }
    const unlisted = snapshot.servers.some(({ id, tools }) => id === server.id && !tools);
    if (unlisted && situation.whitelists.has(server.id)) {
      const next = options.whitelistAdd
        ? 'See mcptether check for why.'
        : 'Add --whitelist-add to list them and allow any that it strips.';
      const text = `${server.name}: Its tools were not listed, so its whitelist was not checked. ${next}`;
      remarks.push({ kind: 'left', line: { text, tone: 'dim' } });
    }
    const strays = situation.orphans.filter(({ serverId }) => serverId === server.id);
    if (options.endOrphans) orphans.push(...strays);
    else if (strays.length > 0)
      remarks.push(left(`${server.name}: It has outlived its agent. Add --end-orphans to end it.`));
  }
  if (!narrow && !serverIds) remarks.push(...leftOver(findingsOf(null), []));
  return { situation, changes: draft.changes(), orphans, remarks };
}
