// Showing a repair, and making it once it is confirmed.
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
import { linesOf, paragraphs, previewOf, summaryOf } from './preview.js';

type RepairDependencies = {
  readonly readInput: ReadRepairInput;
  readonly host: Host;
  readonly installation: Installation;
};
type Alternative = { readonly plan: RepairPlan; readonly label: string };

const CHANGED: Line = { text: 'This changed after it was shown, so nothing was written. Now:', tone: 'warning' };

const isEmpty = (plan: RepairPlan): boolean => summaryOf(plan).length === 0 && plan.orphans.length === 0;
const filesOf = (plan: RepairPlan): string => plan.changes.map(fingerprint).sort().join('\n');

async function freshPlan(
  { readInput, host, installation }: RepairDependencies,
  options: RepairOptions,
): Promise<RepairPlan> {
  return planRepairs(await readInput(), host, installation, options);
}

function nothingToDo(plan: RepairPlan): Reply {
  const lines = linesOf(plan, 'left');
  if (lines.length === 0) return { kind: 'notice', text: 'Nothing to repair.', tone: 'good' };
  return { kind: 'report', title: 'Nothing was changed', lines };
}

/** Only the trees that were shown are ended, with whatever they have started since. */
function withShownOrphans(plan: RepairPlan, shown: RepairPlan): RepairPlan {
  const seen = new Set(shown.orphans.flatMap(({ processes }) => processes.map(processKey)));
  return {
    ...plan,
    orphans: plan.orphans.filter(({ processes }) => processes.some((row) => seen.has(processKey(row)))),
  };
}

async function run(dependencies: RepairDependencies, shown: RepairPlan): Promise<Reply> {
  for (let tries = 0; tries < MAX_ATTEMPTS; tries += 1) {
    const now = await freshPlan(dependencies, shown.options);
    if (isEmpty(now)) return nothingToDo(now);
    if (filesOf(now) !== filesOf(shown)) return question(dependencies, now, [], [CHANGED]);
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
  return count(summaryOf(plan).length + plan.orphans.length, 'repair');
}

function question(
  dependencies: RepairDependencies,
  plan: RepairPlan,
  others: readonly Alternative[],
  lead: readonly Line[] = [],
): Reply {
  const ends = plan.orphans.length > 0;
  const ending = count(plan.orphans.length, 'orphan');
  const label = ends ? (summaryOf(plan).length > 0 ? `Apply, and end ${ending}` : `End ${ending}`) : 'Apply';
  const choices: Choice[] = [
    { label, dangerous: ends, run: () => run(dependencies, plan) },
    // Each alternative shows its own diff before it changes anything.
    ...others.map((other) => ({
      label: `${other.label}…`,
      run: () => Promise.resolve(question(dependencies, other.plan, [])),
    })),
  ];
  return {
    kind: 'question',
    title: titleOf(plan),
    lines: paragraphs(lead, previewOf(plan, dependencies.host)),
    choices,
  };
}

/** What the flags would unlock, most useful first, without those that come to nothing or to the same. */
async function alternativesOf({ host, installation }: RepairDependencies, plan: RepairPlan): Promise<Alternative[]> {
  const { options } = plan;
  const servers = plan.input.servers.filter(({ id }) => options.serverIds?.includes(id));
  const rivals = servers.flatMap(({ entries }) =>
    entries.filter(({ state }) => state === 'active' || state === 'shadowed'),
  );
  const scopes = rivals.length > 1 ? [...new Set(rivals.map(({ scope }) => scope))] : [];
  const variants: (readonly [string, Partial<RepairOptions>])[] = [
    [isEmpty(plan) ? 'Wrap it' : 'Wrap it as well', { wrap: true }],
    ...scopes.map((keep) => [`Keep only the ${keep} entry`, { keep }] as const),
    ['Leave the whitelist as it is', { whitelistAdd: false }],
    ['Leave the orphans running', { endOrphans: false }],
  ];
  const effect = (one: RepairPlan): string => `${one.orphans.length} ${filesOf(one)}`;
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
  const unlocked = inMonitor ? { shared: true, whitelistAdd: true, endOrphans: true } : {};
  const wrap = options.wrap === true || options.only === 'wrap';
  const usual = await freshPlan(dependencies, { ...options, ...unlocked, wrap });
  const others = inMonitor && !options.only && !options.unwrap ? await alternativesOf(dependencies, usual) : [];
  if (!isEmpty(usual)) return question(dependencies, usual, others);
  const [first, ...rest] = others;
  return first ? question(dependencies, first.plan, rest) : nothingToDo(usual);
}
