// The entry point of a repair: show the plan as a question, and apply it once the user confirms.
import type { Choice, Line, Reply } from '../model/actions.js';
import type { Host } from '../model/host.js';
import { processKey } from '../model/process.js';
import { count, oneLine } from '../model/text.js';
import { applyPlan } from './apply.js';
import { fingerprint } from './change.js';
import type { Installation } from './launcher.js';
import type { RepairOptions } from './options.js';
import { type RepairPlan, planRepairs } from './plan.js';
import type { ReadRepairInput } from './input.js';
import { KEEPS_CHANGING, MAX_ATTEMPTS } from './store/commit.js';
import { linesOf, lossLines, paragraphs, renderPreview, summaryLines } from './preview.js';

type RepairDependencies = {
  readonly readInput: ReadRepairInput;
  readonly host: Host;
  readonly installation: Installation;
};
type Alternative = { readonly plan: RepairPlan; readonly label: string };

const CHANGED: Line = { text: 'This changed after it was shown, so nothing was written. Now:', tone: 'warning' };

const isEmpty = (plan: RepairPlan): boolean => summaryLines(plan).length === 0 && plan.orphans.length === 0;
const changesFingerprint = (plan: RepairPlan): string => plan.changes.map(fingerprint).sort().join('\n');

async function freshPlan(
  { readInput, host, installation }: RepairDependencies,
  options: RepairOptions,
): Promise<RepairPlan> {
  return planRepairs(await readInput(), host, installation, options);
}

function nothingToDo(plan: RepairPlan): Reply {
  const lines = linesOf(plan, 'skipped');
  if (lines.length === 0) return { kind: 'notice', text: 'Nothing to repair.', tone: 'good' };
  return { kind: 'report', title: 'Nothing was changed', lines };
}

/** Keeps only the orphans that the user saw in the preview, with any children that they have started since. */
function withShownOrphans(plan: RepairPlan, shown: RepairPlan): RepairPlan {
  const seen = new Set(shown.orphans.flatMap(({ processes }) => processes.map(processKey)));
  return {
    ...plan,
    orphans: plan.orphans.filter(({ processes }) => processes.some((row) => seen.has(processKey(row)))),
  };
}

/** Time has passed since the preview, so the plan is made again. If it differs, the user is asked again. */
async function applyConfirmed(dependencies: RepairDependencies, shown: RepairPlan): Promise<Reply> {
  for (let tries = 0; tries < MAX_ATTEMPTS; tries += 1) {
    const now = await freshPlan(dependencies, shown.options);
    if (isEmpty(now)) return nothingToDo(now);
    if (changesFingerprint(now) !== changesFingerprint(shown)) return question(dependencies, now, [], [CHANGED]);
    const reply = await applyPlan(withShownOrphans(now, shown), dependencies.host, dependencies.readInput);
    if (reply) return reply;
  }
  return KEEPS_CHANGING;
}

function titleOf(plan: RepairPlan): string {
  const names = new Set(
    plan.input.servers.filter(({ id }) => plan.options.serverIds?.includes(id)).map(({ name }) => name),
  );
  if (names.size > 0) return oneLine(`Repair ${[...names].join(', ')}`);
  return count(summaryLines(plan).length + plan.orphans.length, 'repair');
}

function question(
  dependencies: RepairDependencies,
  plan: RepairPlan,
  others: readonly Alternative[],
  intro: readonly Line[] = [],
): Reply {
  const endsOrphans = plan.orphans.length > 0;
  const ending = count(plan.orphans.length, 'orphan');
  const label = endsOrphans ? (summaryLines(plan).length > 0 ? `Apply, and end ${ending}` : `End ${ending}`) : 'Apply';
  const choices: Choice[] = [
    { label, dangerous: endsOrphans || lossLines(plan).length > 0, run: () => applyConfirmed(dependencies, plan) },
    // Each alternative shows its own diff before it changes anything.
    ...others.map((other) => ({
      label: `${other.label}…`,
      run: () => Promise.resolve(question(dependencies, other.plan, [])),
    })),
  ];
  return {
    kind: 'question',
    title: titleOf(plan),
    lines: paragraphs(intro, renderPreview(plan, dependencies.host)),
    choices,
  };
}

/**
 * The other plans that the monitor offers in place of flags, most useful first. Empty and repeated ones are left out.
 */
async function alternativesOf({ host, installation }: RepairDependencies, plan: RepairPlan): Promise<Alternative[]> {
  const { options } = plan;
  const servers = plan.input.servers.filter(({ id }) => options.serverIds?.includes(id));
  const competing = servers.flatMap(({ entries }) =>
    entries.filter(({ state }) => state === 'active' || state === 'shadowed'),
  );
  const scopes = competing.length > 1 ? [...new Set(competing.map(({ scope }) => scope))] : [];
  const variants: (readonly [string, Partial<RepairOptions>])[] = [
    [isEmpty(plan) ? 'Wrap it' : 'Wrap it as well', { wrap: true }],
    ...scopes.map((keep) => [`Keep only the ${keep} entry`, { keep }] as const),
    ['Leave the whitelist as it is', { whitelistAdd: false }],
    ['Leave the orphans running', { endOrphans: false }],
  ];
  const effect = (one: RepairPlan): string => `${one.orphans.length} ${changesFingerprint(one)}`;
  const seen = new Set([effect(plan)]);
  const found: Alternative[] = [];
  for (const [label, variant] of variants) {
    const other = await planRepairs(plan.input, host, installation, { ...options, ...variant }, plan.originals);
    if (isEmpty(other) || seen.has(effect(other))) continue;
    seen.add(effect(other));
    found.push({ plan: other, label });
  }
  return found;
}

export async function proposeRepairs(
  readInput: ReadRepairInput,
  host: Host,
  installation: Installation,
  options: RepairOptions,
): Promise<Reply> {
  const dependencies = { readInput, host, installation };
  const inMonitor = options.asked === 'monitor';
  const monitorDefaults = inMonitor ? { shared: !options.local, whitelistAdd: true, endOrphans: true } : {};
  const wrap = options.wrap === true || options.only === 'wrap';
  const plan = await freshPlan(dependencies, { ...options, ...monitorDefaults, wrap });
  const others = inMonitor && !options.only && !options.unwrap ? await alternativesOf(dependencies, plan) : [];
  if (!isEmpty(plan)) return question(dependencies, plan, others);
  const [first, ...rest] = others;
  return first ? question(dependencies, first.plan, rest) : nothingToDo(plan);
}
