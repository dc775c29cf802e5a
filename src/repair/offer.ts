// Showing a repair, and making it once it is confirmed.
import type { Choice, Line, Reply } from '../model/actions.js';
import type { Host } from '../model/host.js';
import { processKey } from '../model/process.js';
import { count, oneLine } from '../model/text.js';
import { applyPlan } from './apply.js';
import { fingerprint } from './change.js';
import type { Installation } from './launcher.js';
import type { RepairOptions } from './options.js';
import { type Plan, planRepairs } from './plan.js';
import type { Look, Situation } from './situation.js';
import { KEEPS_CHANGING, MOST_TRIES } from './store/commit.js';
import { linesOf, paragraphs, previewOf, summaryOf } from './wording.js';

type Desk = { readonly look: Look; readonly host: Host; readonly installation: Installation };
type Alternative = { readonly plan: Plan; readonly label: string };

const CHANGED: Line = { text: 'This changed after it was shown, so nothing was written. Now:', tone: 'warning' };

const isEmpty = (plan: Plan): boolean => summaryOf(plan).length === 0 && plan.orphans.length === 0;
const filesOf = (plan: Plan): string => plan.changes.map(fingerprint).sort().join('\n');

function planOf({ host, installation }: Desk, situation: Situation, options: RepairOptions): Promise<Plan> {
  return planRepairs(situation, host, installation, options);
}

function nothingToDo(plan: Plan): Reply {
  const lines = linesOf(plan, 'left');
  if (lines.length === 0) return { kind: 'notice', text: 'Nothing to repair.', tone: 'good' };
  return { kind: 'report', title: 'Nothing was changed', lines };
}

/** Only the trees that were shown are ended, with whatever they have started since. */
function withShownOrphans(plan: Plan, shown: Plan): Plan {
  const seen = new Set(shown.orphans.flatMap(({ processes }) => processes.map(processKey)));
  return {
    ...plan,
    orphans: plan.orphans.filter(({ processes }) => processes.some((row) => seen.has(processKey(row)))),
  };
}

async function run(desk: Desk, shown: Plan): Promise<Reply> {
  for (let tries = 0; tries < MOST_TRIES; tries += 1) {
    const now = await planOf(desk, await desk.look(), shown.options);
    if (isEmpty(now)) return nothingToDo(now);
    if (filesOf(now) !== filesOf(shown)) return question(desk, now, [], [CHANGED]);
    const reply = await applyPlan(withShownOrphans(now, shown), desk.host, desk.look);
    if (reply) return reply;
  }
  return KEEPS_CHANGING;
}

function titleOf(plan: Plan): string {
  const names = new Set(
    plan.situation.servers.filter(({ id }) => plan.options.serverIds?.includes(id)).map(({ name }) => name),
  );
  if (names.size > 0) return oneLine(`Repair ${[...names].join(', ')}`);
  return count(summaryOf(plan).length + plan.orphans.length, 'repair');
}

function question(desk: Desk, plan: Plan, others: readonly Alternative[], lead: readonly Line[] = []): Reply {
  const ends = plan.orphans.length > 0;
  const ending = count(plan.orphans.length, 'orphan');
  const label = ends ? (summaryOf(plan).length > 0 ? `Apply, and end ${ending}` : `End ${ending}`) : 'Apply';
  const choices: Choice[] = [
    { label, dangerous: ends, run: () => run(desk, plan) },
    // Each alternative shows its own diff before it changes anything.
    ...others.map((other) => ({
      label: `${other.label}…`,
      run: () => Promise.resolve(question(desk, other.plan, [])),
    })),
  ];
  return { kind: 'question', title: titleOf(plan), lines: paragraphs(lead, previewOf(plan, desk.host)), choices };
}

/** What the flags would unlock, most useful first, without those that come to nothing or to the same. */
async function alternativesOf(desk: Desk, plan: Plan): Promise<Alternative[]> {
  const { options } = plan;
  const servers = plan.situation.servers.filter(({ id }) => options.serverIds?.includes(id));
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
  const effect = (one: Plan): string => `${one.orphans.length} ${filesOf(one)}`;
  const seen = new Set([effect(plan)]);
  const found: Alternative[] = [];
  for (const [label, variant] of variants) {
    const other = await planOf(desk, plan.situation, { ...options, ...variant });
    if (isEmpty(other) || seen.has(effect(other))) continue;
    seen.add(effect(other));
    found.push({ plan: other, label });
  }
  return found;
}

export async function offerRepairs(
  look: Look,
  host: Host,
  installation: Installation,
  options: RepairOptions,
): Promise<Reply> {
  const desk = { look, host, installation };
  const inMonitor = options.asked === 'monitor';
  const unlocked = inMonitor ? { shared: true, whitelistAdd: true, endOrphans: true } : {};
  const wrap = options.wrap === true || options.only === 'wrap';
  const usual = await planOf(desk, await look(), { ...options, ...unlocked, wrap });
  const others = inMonitor && !options.only && !options.unwrap ? await alternativesOf(desk, usual) : [];
  if (!isEmpty(usual)) return question(desk, usual, others);
  const [first, ...rest] = others;
  return first ? question(desk, first.plan, rest) : nothingToDo(usual);
}
