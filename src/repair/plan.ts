// From a situation to everything that one confirmation would do. Nothing is written here.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RegisteredServer } from '../clients/discovery.js';
import type { Host } from '../model/host.js';
import { shortPath } from '../model/paths.js';
import type { Rule } from '../model/rules.js';
import type { Finding } from '../model/snapshot.js';
import { reconnectAdvice } from './advice.js';
import { type Change, loadSyntaxes } from './change.js';
import { Draft } from './draft.js';
import { Guard } from './guard/guard.js';
import type { Viewpoint } from './guard/viewpoints.js';
import type { Remark } from './job.js';
import type { Installation } from './launcher.js';
import type { RepairOptions } from './options.js';
import { Originals } from './originals.js';
import { Refusal } from './refusal.js';
import { callsForRepair, type Context, followUp, left, planEntries, refusalOf } from './plan-entries.js';
import { rereaderOf } from './reread.js';
import type { Orphan, Situation } from './situation.js';
import { extendWhitelist, isStripped } from './steps/whitelist.js';

export type Plan = {
  readonly situation: Situation;
  readonly options: RepairOptions;
  readonly changes: readonly Change[];
  readonly orphans: readonly Orphan[];
  readonly remarks: readonly Remark[];
};

/** The findings that a step answers, with a repair or with its own reason for making none. */
const ANSWERED: readonly Rule[] = ['ignored-location', 'supervisor-bypassed', 'naive-restart-loop', 'orphan'];

async function planWhitelist(
  context: Context,
  server: RegisteredServer,
  findings: readonly Finding[],
  earlier: readonly Remark[],
): Promise<Remark[]> {
  const { draft, options, situation, vet } = context;
  const remarks: Remark[] = [];
  for (const { tools = [] } of findings.filter(isStripped)) {
    const takeBack = draft.mark();
    try {
      const said = await extendWhitelist(context, server, situation.whitelists.get(server.id), tools);
      vet([...earlier, ...remarks, ...said]);
      remarks.push(...said);
    } catch (error) {
      takeBack();
      remarks.push(refusalOf(server, error));
    }
  }
  const unlisted = situation.snapshot.servers.some(({ id, tools }) => id === server.id && !tools);
  if (unlisted && situation.whitelists.has(server.id)) {
    const next = options.whitelistAdd
      ? 'See mcptether check for why.'
      : 'Add --whitelist-add to list them and allow any that it strips.';
    const text = `${server.name}: Its tools were not listed, so its whitelist was not checked. ${next}`;
    remarks.push({ kind: 'left', line: { text, tone: 'dim' } });
  }
  return remarks;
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

async function draftRepairs(
  context: Context,
  servers: readonly RegisteredServer[],
): Promise<Pick<Plan, 'orphans' | 'remarks'>> {
  const { situation, options } = context;
  const { serverIds } = options;
  const findingsOf = (id: string | null): Finding[] =>
    situation.snapshot.findings.filter(
      ({ serverId, severity }) => serverId === id && (serverIds ?? severity !== 'info'),
    );
  const narrow = options.unwrap === true || options.only !== undefined;

  const remarks: Remark[] = [];
  for (const server of servers) {
    // Lets the screen take a key.
    await nextTurn();
    const findings = findingsOf(server.id);
    const concerned = serverIds ?? (findings.length > 0 || options.wrap || options.unwrap);
    const said = concerned ? planEntries(context, server, findings, remarks) : [];
    const freed = options.endOrphans && situation.orphans.some(({ serverId }) => serverId === server.id);
    const blocked = findings.filter(({ rule, cause }) => freed && rule === 'disconnected' && cause === 'port-or-lock');
    const rest = findings.filter((finding) => !blocked.includes(finding));
    remarks.push(...said, ...(narrow ? [] : leftOver(rest, said)));
    if (!narrow && blocked.length > 0) remarks.push(...reconnectAdvice(server));
  }
  remarks.push(...(await followUp(context, servers, findingsOf, remarks)));
  const orphans: Orphan[] = [];
  for (const server of narrow ? [] : servers) {
    remarks.push(...(await planWhitelist(context, server, findingsOf(server.id), remarks)));
    const strays = situation.orphans.filter(({ serverId }) => serverId === server.id);
    if (options.endOrphans) orphans.push(...strays);
    else if (strays.length > 0)
      remarks.push(left(`${server.name}: No agent uses one of its instances. Add --end-orphans to end it.`));
  }
  if (!narrow && !serverIds) remarks.push(...leftOver(findingsOf(null), []));
  return { orphans, remarks };
}

/** Undefined when an edit to a large file cannot be written. */
function changesOf(draft: Draft): Change[] | undefined {
  try {
    return draft.changes();
  } catch (error) {
    if (error instanceof Refusal) return undefined;
    throw error;
  }
}

/**
 * The one way to a plan, which is returned only once the guard finds no harm in it. That check is made on the whole.
 * If it fails, the plan is drafted again with the check after every step, so that only the steps at fault are left out.
 */
export async function planRepairs(
  situation: Situation,
  host: Host,
  installation: Installation,
  options: RepairOptions,
): Promise<Plan> {
  const servers = situation.servers.filter(({ id }) => options.serverIds?.includes(id) ?? true);
  const files = servers.flatMap(({ entries }) => entries.flatMap(({ file, belongs }) => [file, belongs?.file ?? file]));
  const syntaxOf = await loadSyntaxes(files);
  const originals = new Originals();
  const show = (file: string): string => shortPath(file, host.home, situation.snapshot.projects[0]);
  const guard = new Guard(situation, host, new Draft(originals, syntaxOf, show));

  /** `atRisk` are the viewpoints that an earlier draft harmed. Without it, no step is checked by itself. */
  async function plan(atRisk?: readonly Viewpoint[]): Promise<Plan> {
    const draft = new Draft(originals, syntaxOf, show);
    const vet = (remarks: readonly Remark[]): void => {
      if (!atRisk || draft.changes().length === 0) return;
      const harm = atRisk.map((viewpoint) => guard.harmFrom(viewpoint, draft, remarks)).find(Boolean);
      if (harm) throw new Refusal(`After this repair, ${harm}`);
    };
    const context = { situation, host, installation, options, draft, vet, reread: rereaderOf(host, draft) };
    const drafted = await draftRepairs(context, servers);
    const changes = changesOf(draft);
    const harmed = changes?.length ? await guard.harmed(draft, drafted.remarks) : [];
    if (changes && harmed.length === 0) return { situation, options, changes, ...drafted };
    if (atRisk && harmed.every((viewpoint) => atRisk.includes(viewpoint))) {
      throw new Error('no repair was found that is safe for every client, so nothing was changed');
    }
    return plan([...new Set([...(atRisk ?? []), ...harmed])]);
  }
  return plan();
}
