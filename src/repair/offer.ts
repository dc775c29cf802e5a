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
/** A plan with the options that gave it, so that it can be made again. */
type Offer = { readonly options: RepairOptions; readonly plan: Plan };
type Alternative = Offer & { readonly label: string };

const CHANGED: Line = { text: 'This changed after it was shown, so nothing was written. Now:', tone: 'warning' };

const isEmpty = (plan: Plan): boolean => summaryOf(plan).length === 0 && plan.orphans.length === 0;
const filesOf = (plan: Plan): string => plan.changes.map(fingerprint).sort().join('\n');

async function offerOf({ host, installation }: Desk, situation: Situation, options: RepairOptions): Promise<Offer> {
  return { options, plan: await planRepairs(situation, host, installation, options) };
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

async function run(desk: Desk, shown: Offer): Promise<Reply> {
  for (let tries = 0; tries < MOST_TRIES; tries += 1) {
    const now = await offerOf(desk, await desk.look(), shown.options);
    if (isEmpty(now.plan)) return nothingToDo(now.plan);
    if (filesOf(now.plan) !== filesOf(shown.plan)) return question(desk, now, [], [CHANGED]);
    const reply = await applyPlan(withShownOrphans(now.plan, shown.plan), desk.host);
    if (reply) return reply;
  }
  return KEEPS_CHANGING;
}

function titleOf({ options, plan }: Offer): string {
  const names = new Set(
    plan.situation.servers.filter(({ id }) => options.serverIds?.includes(id)).map(({ name }) => name),
  );
  if (names.size > 0) return oneLine(`Repair ${[...names].join(', ')}`);
  return count(summaryOf(plan).length + plan.orphans.length, 'repair');
}

function question(desk: Desk, offer: Offer, others: readonly Alternative[], lead: readonly Line[] = []): Reply {
  const { plan } = offer;
  const ends = plan.orphans.length > 0;
  const ending = count(plan.orphans.length, 'orphan');
  const label = ends ? (summaryOf(plan).length > 0 ? `Apply, and end ${ending}` : `End ${ending}`) : 'Apply';
  const choices: Choice[] = [
    { label, dangerous: ends, run: () => run(desk, offer) },
    // Each alternative shows its own diff before it changes anything.
    ...others.map((other) => ({ label: `${other.label}…`, run: () => Promise.resolve(question(desk, other, [])) })),
  ];
  return { kind: 'question', title: titleOf(offer), lines: paragraphs(lead, previewOf(plan, desk.host)), choices };
}

/** What the flags would unlock, most useful first, without those that come to nothing or to the same. */
async function alternativesOf(desk: Desk, usual: Offer): Promise<Alternative[]> {
  const { options, plan } = usual;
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
    const offer = await offerOf(desk, plan.situation, { ...options, ...variant });
    if (isEmpty(offer.plan) || seen.has(effect(offer.plan))) continue;
    seen.add(effect(offer.plan));
    found.push({ ...offer, label });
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
  const usual = await offerOf(desk, await look(), { ...options, ...unlocked, wrap });
  const others = inMonitor && !options.only && !options.unwrap ? await alternativesOf(desk, usual) : [];
  if (!isEmpty(usual.plan)) return question(desk, usual, others);
  const [first, ...rest] = others;
  return first ? question(desk, first, rest) : nothingToDo(usual.plan);
}
