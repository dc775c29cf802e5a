// Making a plan: every file change, orphan to end and message of one repair. Nothing is written here.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { RegisteredServer } from '../clients/discovery.js';
import type { Host } from '../model/host.js';
import { shortPath } from '../model/paths.js';
import type { Rule } from '../model/rules.js';
import type { Finding } from '../model/snapshot.js';
import { reconnectItems } from './advice.js';
import { type FileChange, loadSyntaxes } from './change.js';
import { Draft } from './draft.js';
import { Guard } from './guard/guard.js';
import type { Viewpoint } from './guard/viewpoints.js';
import type { PlanItem } from './steps/context.js';
import { type Installation, type Launcher, launcherOf } from './launcher.js';
import type { RepairOptions } from './options.js';
import { OriginalFiles } from './originals.js';
import { leftElsewhere } from './other-projects.js';
import { RefusalError } from './refusal-error.js';
import {
  needsRepair,
  showsSlowStart,
  type PlanContext,
  followUp,
  skipped,
  planEntries,
  skippedBecause,
} from './plan-entries.js';
import { createDraftResolvers, type DraftResolver } from './draft-resolver.js';
import type { Orphan, RepairInput } from './input.js';
import { installHook } from './steps/hook.js';
import { removeHook } from './steps/unhook.js';
import { lacksFallback } from './steps/update-wrapper.js';
import { extendWhitelist, isStripped } from './steps/whitelist.js';

export type RepairPlan = {
  readonly input: RepairInput;
  readonly options: RepairOptions;
  /** The files as they were read. A variant of this plan reuses them, so that a large file is parsed once. */
  readonly originals: OriginalFiles;
  readonly changes: readonly FileChange[];
  readonly orphans: readonly Orphan[];
  readonly items: readonly PlanItem[];
};

/** The findings for which a step either makes a repair or gives its own reason for making none. */
const HANDLED_BY_A_STEP: readonly Rule[] = ['ignored-location', 'supervisor-bypassed', 'naive-restart-loop', 'orphan'];

async function planWhitelist(
  context: PlanContext,
  server: RegisteredServer,
  findings: readonly Finding[],
  earlier: readonly PlanItem[],
): Promise<PlanItem[]> {
  const { draft, options, input, assertSafe } = context;
  const items: PlanItem[] = [];
  for (const { tools = [] } of findings.filter(isStripped)) {
    const rollBack = draft.checkpoint();
    try {
      const newItems = await extendWhitelist(context, server, input.whitelists.get(server.id), tools);
      assertSafe(server.name, [...earlier, ...items, ...newItems]);
      items.push(...newItems);
    } catch (error) {
      rollBack();
      items.push(skippedBecause(server, error));
    }
  }
  const toolsUnknown = input.snapshot.servers.some(({ id, tools }) => id === server.id && !tools);
  if (toolsUnknown && input.whitelists.has(server.id)) {
    const next = options.whitelistAdd
      ? 'See mcptether check for why.'
      : 'Add --whitelist-add to list them and allow any that it strips.';
    const text = `${server.name}: Its tools were not listed, so its whitelist was not checked. ${next}`;
    items.push({ kind: 'skipped', line: { text, tone: 'dim' } });
  }
  return items;
}

/** The errors and warnings that no step handles, listed as skipped, with the advice that `check` gives. */
function unhandledFindings(findings: readonly Finding[], items: readonly PlanItem[]): PlanItem[] {
  const isHandled = (finding: Finding): boolean => {
    const { rule } = finding;
    if (rule === 'disconnected' || rule === 'command-not-found') {
      return needsRepair(finding) && items.some(({ kind }) => kind === 'repair');
    }
    if (showsSlowStart(finding)) return items.some(({ kind }) => kind === 'repair');
    if (rule === 'unsupervised' || rule === 'scope-conflict') return items.length > 0;
    return HANDLED_BY_A_STEP.includes(rule) || isStripped(finding);
  };
  return findings
    .filter((finding) => finding.severity !== 'info' && !isHandled(finding))
    .map(({ server, message, fix }) => skipped(`${server ? `${server}: ` : ''}${message} ${fix}`));
}

async function draftRepairs(
  context: PlanContext,
  servers: readonly RegisteredServer[],
  resolveAll: DraftResolver,
): Promise<Pick<RepairPlan, 'orphans' | 'items'>> {
  const { input, options } = context;
  const { serverIds } = options;
  const findingsOf = (id: string | null): Finding[] =>
    input.snapshot.findings.filter(({ serverId, severity }) => serverId === id && (serverIds ?? severity !== 'info'));
  const isSingleStep = options.unwrap === true || options.only !== undefined;

  const items: PlanItem[] = [];
  for (const server of servers) {
    // Yield to the event loop, so that the monitor stays responsive while many servers are planned.
    await nextTurn();
    const findings = findingsOf(server.id);
    const isSelected =
      serverIds ?? (findings.length > 0 || options.wrap || options.unwrap || server.entries.some(lacksFallback));
    const newItems = isSelected ? planEntries(context, server, findings, items) : [];
    const endsItsOrphan = options.endOrphans && input.orphans.some(({ serverId }) => serverId === server.id);
    // A server that failed on a port or lock that its own orphan holds needs only a reconnect once that is ended.
    const blocked = findings.filter(
      ({ rule, cause }) => endsItsOrphan && rule === 'disconnected' && cause === 'port-or-lock',
    );
    const rest = findings.filter((finding) => !blocked.includes(finding));
    items.push(...newItems, ...(isSingleStep ? [] : unhandledFindings(rest, newItems)));
    if (!isSingleStep && blocked.length > 0) items.push(...reconnectItems(server));
  }
  // A follow-up seldom edits, so there one resolution of all servers serves for each of them.
  items.push(...(await followUp({ ...context, resolveDraft: resolveAll }, servers, findingsOf, items)));
  const orphans: Orphan[] = [];
  for (const server of isSingleStep ? [] : servers) {
    items.push(...(await planWhitelist(context, server, findingsOf(server.id), items)));
    const ownOrphans = input.orphans.filter(({ serverId }) => serverId === server.id);
    if (options.endOrphans) orphans.push(...ownOrphans);
    else if (ownOrphans.length > 0)
      items.push(skipped(`${server.name}: No agent uses one of its instances. Add --end-orphans to end it.`));
  }
  if (!isSingleStep && !serverIds) items.push(...unhandledFindings(findingsOf(null), []));
  items.push(...leftElsewhere(input, options, context.host, context.draft));
  if (options.hook) items.push(...installHook(context, options.hook));
  if (options.unhook) items.push(...removeHook(context, options.unhook));
  return { orphans, items };
}

/** Undefined when an edit cannot be written. */
function changesOf(draft: Draft): FileChange[] | undefined {
  try {
    return draft.changes();
  } catch (error) {
    if (error instanceof RefusalError) return undefined;
    throw error;
  }
}

/**
 * Returns a plan only if the guard finds that the finished draft harms no client. If it does, the plan is drafted again
 * with a check after every step, so that only the harmful steps are left out. At first that check covers the step's own
 * server, which keeps the time linear. If that is not enough, it covers all servers.
 */
export async function planRepairs(
  input: RepairInput,
  host: Host,
  installation: Installation,
  options: RepairOptions,
  originals = new OriginalFiles(),
): Promise<RepairPlan> {
  const servers = input.servers.filter(
    ({ id }) => options.only !== 'hook' && (options.serverIds?.includes(id) ?? true),
  );
  const files = servers.flatMap(({ entries }) => entries.flatMap(({ file, belongs }) => [file, belongs?.file ?? file]));
  const syntaxOf = await loadSyntaxes(files);
  const displayPath = (file: string): string => shortPath(file, host.home, input.snapshot.projects[0]);
  const unedited = new Draft(originals, syntaxOf, displayPath);
  let knownLauncher: Launcher | undefined;
  const launcher = (): Launcher => (knownLauncher ??= launcherOf(installation, host));
  const guard = new Guard(input, host, unedited);

  /** `atRisk` are the viewpoints that an earlier draft harmed. Each step is checked against those. */
  async function plan(atRisk: readonly Viewpoint[], isThorough: boolean): Promise<RepairPlan> {
    const draft = new Draft(originals, syntaxOf, displayPath, isThorough);
    const assertSafe = (name: string, items: readonly PlanItem[]): void => {
      if (isThorough && draft.changes().length === 0) return;
      const only = isThorough ? undefined : name;
      const harm = atRisk.map((viewpoint) => guard.harmFrom(viewpoint, draft, items, only)).find(Boolean);
      if (harm) throw new RefusalError(`After this repair, ${harm}`);
    };
    const { oneServer, allServers } = createDraftResolvers(host, unedited, draft);
    const resolveDraft = isThorough ? allServers : oneServer;
    const context = { input, host, launcher, options, draft, assertSafe, resolveDraft };
    const drafted = await draftRepairs(context, servers, allServers);
    const changes = changesOf(draft);
    const harmed = changes?.length ? await guard.harmed(draft, drafted.items) : [];
    if (changes && harmed.length === 0) return { input, options, originals, changes, ...drafted };
    const newlyHarmed = harmed.filter((viewpoint) => !atRisk.includes(viewpoint));
    if (newlyHarmed.length > 0) return plan([...atRisk, ...newlyHarmed], isThorough);
    if (!isThorough) return plan(atRisk, true);
    throw new Error('no repair was found that is safe for every client, so nothing was changed');
  }
  return plan([], false);
}
