// Step 3: does a whitelist or filter silently strip its tools?
import type { BaselineServer } from '../model/baseline.js';
import type { ToolLimit } from '../model/client-behaviour.js';
import { CLIENT_TITLES } from '../model/client.js';
import { groupBy } from '../model/group-by.js';
import { nearestName } from '../model/nearest-name.js';
import type { HiddenTool, Server } from '../model/snapshot.js';
import { count } from '../model/text.js';
import type { Observations, ServerObservations } from '../model/observations.js';
import type { DraftFinding, ServerRule, SetupRule } from './rule.js';
import { fileLocation, fixCommand, listOf, obstacleAdvice } from './phrases.js';

/** Each suggestion searches every tool, so a wholly wrong list gets them for its first entries only. */
const MAX_SUGGESTIONS = 20;
const MAX_REASONS = 5;

function hiddenAs({ tools }: Server, kind: HiddenTool['kind']): HiddenTool[] {
  return tools?.hidden.filter((tool) => tool.kind === kind) ?? [];
}

/** "a, b (one reason); c (another)". */
function byReason(tools: readonly Pick<HiddenTool, 'name' | 'by'>[]): string {
  const clauses = [...groupBy(tools, ({ by }) => by)].map(
    ([by, group]) => `${listOf(group.map(({ name }) => name))} (${by})`,
  );
  return clauses.slice(0, MAX_REASONS).join('; ') + (clauses.length > MAX_REASONS ? '; and more' : '');
}

export const notWhitelisted: ServerRule = (subject, observations) => {
  const { server, audit, registered } = subject;
  const withheld = new Set(audit.withheld);
  const stripped = hiddenAs(server, 'whitelist')
    .map(({ name }) => name)
    .filter((name) => !withheld.has(name));
  const list = audit.whitelist?.label ?? "the server's own whitelist";
  const drafts: DraftFinding[] = [];
  if (stripped.length > 0) {
    const { fixArguments, writtenIn = [] } = audit.whitelist ?? {};
    const places = writtenIn.map((file) => fileLocation({ file }, observations));
    const inPlaces = places.length > 0 ? ` to one of the lists that it is built from (in ${listOf(places)})` : '';
    const byHand = audit.whitelist ? inPlaces : ' to the list that the server goes by';
    const adding =
      fixArguments && registered.main.winner?.given !== 'command'
        ? ` (${fixCommand(subject, ...fixArguments, '--whitelist-add')})`
        : byHand;
    drafts.push({
      rule: 'tool-not-whitelisted',
      file: audit.whitelist?.file,
      tools: stripped,
      message: `${stripped.length} of ${count(server.tools?.offered.length ?? 0, 'tool')} ${stripped.length === 1 ? 'is' : 'are'} missing from ${list}: ${listOf(stripped)}.`,
      fix: `Add them${adding}, or list them under "exclude" in the settings if they are left out on purpose.`,
    });
  }
  if (withheld.size > 0) {
    drafts.push({
      rule: 'tool-not-whitelisted',
      tools: audit.withheld,
      message: `The server leaves out ${count(withheld.size, 'tool')} that ${list} allows: ${listOf(audit.withheld)}.`,
      fix: 'Restart the server so that it reads the list again, and check that it reads this list.',
    });
  }
  return drafts;
};

export const invalidTools: ServerRule = ({ server, audit }) => {
  const invalid = [
    ...hiddenAs(server, 'invalid'),
    ...audit.duplicates.map((name) => ({ name, by: 'a second tool of this name' })),
  ];
  // A client that refuses the whole server is reported by `server-refused`.
  if (invalid.length === 0 || audit.refusals?.length) return [];
  return [
    {
      rule: 'tool-invalid',
      tools: invalid.map(({ name }) => name),
      message: `${CLIENT_TITLES[server.client]} drops ${count(invalid.length, 'tool')}: ${byReason(invalid)}.`,
      fix: 'Correct those definitions in the server.',
    },
  ];
};

export const hiddenTools: ServerRule = ({ server }, observations) => {
  const filtered = hiddenAs(server, 'filter');
  const drafts = (server.tools?.subagents ?? [])
    .filter(({ deadPatterns }) => deadPatterns.length > 0)
    .map(
      ({ name, file, deadPatterns }): DraftFinding => ({
        rule: 'tool-hidden',
        file,
        message: `Subagent ${name} (${fileLocation({ file }, observations)}) lists ${listOf(deadPatterns)}, which matches no tool.`,
        fix: 'In `tools:`, use exact names or the whole server; other patterns silently match nothing.',
      }),
    );
  if (filtered.length > 0) {
    drafts.unshift({
      rule: 'tool-hidden',
      tools: filtered.map(({ name }) => name),
      message: `The client keeps ${count(filtered.length, 'tool')} from the model: ${byReason(filtered)}.`,
      fix: 'If that is not deliberate, remove the rule.',
    });
  }
  return drafts;
};

/** The baseline's record of this server, if it has one with a tool list. */
export function inBaseline(
  server: Pick<Server, 'id' | 'name' | 'client'>,
  baseline: Observations['baseline'],
): BaselineServer | undefined {
  // A baseline is made on another machine, where the id's project path differs.
  const same = baseline?.servers.filter(({ name, tools }) => name === server.name && tools) ?? [];
  return same.find(({ id }) => id === server.id) ?? same.find(({ client }) => client === server.client) ?? same[0];
}

export const toolsLost: ServerRule = (subject, observations) => {
  const lost = subject.server.tools?.lost ?? [];
  if (lost.length === 0) return [];
  const saved = inBaseline(subject.server, observations.baseline) !== undefined;
  return [
    {
      rule: 'tools-lost',
      tools: lost,
      message: `It no longer offers ${count(lost.length, 'tool')} that it ${saved ? 'has in the baseline' : 'offered before'}: ${listOf(lost)}.`,
      fix: `Check what changed in the server or its version${saved ? ', or save a new baseline' : ''}.`,
    },
  ];
};

/** Why the server's tools could not be checked against the whitelist, the baseline or `--server`, as a phrase. */
function whyNotAudited(subject: ServerObservations, observations: Observations): string | undefined {
  const { server, audit, lastProbe, registered } = subject;
  if (!observations.gate) return audit.skipReason;
  const saved = inBaseline(subject.server, observations.baseline)?.tools;
  const turnedOff = registered.entries.every(({ state }) => state === 'disabled');
  const auditRequested =
    observations.selectedServers.includes(server.name) ||
    saved ||
    audit.skipReason ||
    (audit.whitelist && !(audit.whitelist.shared && turnedOff));
  // The production rules skip an unapproved entry, so `--production` would pass it without having checked it.
  const awaitsApproval = !registered.main.winner && registered.entries.some(({ state }) => state === 'unapproved');
  if (!auditRequested && !(observations.production && awaitsApproval)) return undefined;
  if (server.probe.state !== 'ok') return server.probe.message ?? 'its tools were not listed';
  const expected =
    saved?.offered.length ||
    (audit.whitelist?.unmatched.length && (!audit.whitelist.shared || observations.servers.length === 1));
  if (expected && server.tools?.offered.length === 0) return 'it lists no tools at all';
  if (saved && !server.tools) return audit.skipReason ?? 'its tools were not listed';
  return audit.skipReason ?? lastProbe.incomplete;
}

/** `check` must not pass merely because it could not see the tools. */
export const notAudited: ServerRule = (subject, observations) => {
  const reason = whyNotAudited(subject, observations);
  if (reason === undefined) return [];
  const message = `Its tools could not be audited: ${reason.replace(/\.$/, '')}.`;
  if (subject.audit.mayFilter && reason === subject.audit.skipReason) {
    const setting = (text: string): string => `{"servers": {${JSON.stringify(subject.server.name)}: {${text}}}}`;
    const fix = `Name a list of all its tools in .mcptether.json: ${setting('"registered": "FILE#NAME"')}. If it does not filter its tools, put "filters": false there instead.`;
    return [{ rule: 'not-audited', message, fix }];
  }
  return [{ rule: 'not-audited', message, fix: obstacleAdvice(reason) }];
};

export const nothingAudited: SetupRule = ({ gate, production, whitelist, servers, required }) => {
  // A server that is required and missing has an error of its own, and so has one that awaits approval.
  if (!gate || required.length > 0) return [];
  const fix = 'Check --project and --client, or name the servers with --mcp-config FILE or -- COMMAND.';
  if (whitelist && !servers.some(({ audit }) => audit.whitelist || audit.skipReason))
    return [{ rule: 'not-audited', message: `No server was found to compare with ${whitelist}.`, fix }];
  const hasServer = servers.some(({ registered }) =>
    registered.entries.some(({ state }) => state === 'active' || state === 'unapproved'),
  );
  return production && !hasServer
    ? [{ rule: 'not-audited', message: 'No active server was found, so nothing was checked.', fix }]
    : [];
};

/** Whitelist entries that match no tool. In a list that several servers share, an entry must match in none. */
export const staleEntries: SetupRule = (observations) => {
  const listed = observations.servers.filter(({ audit, server }) => audit.whitelist && server.state !== 'off');
  const lists = groupBy(listed, (subject) => {
    const { whitelist } = subject.audit;
    return whitelist?.shared ? `${whitelist.file}\0${whitelist.label}` : subject;
  });
  return [...lists.values()].flatMap((subjects) => {
    const [first, ...others] = subjects;
    const list = first?.audit.whitelist;
    // An entry may belong to a server whose tools we have not seen.
    if (!list || subjects.some(({ server, lastProbe }) => !server.tools || lastProbe.incomplete)) return [];
    const elsewhere = others.map(({ audit }) => new Set(audit.whitelist?.unmatched));
    const prefixes = subjects.flatMap(({ registered }) => registered.adapter.qualify(registered.name, ''));
    // `--server` hides the other servers, so their entries cannot be judged.
    const ofOtherServer = (entry: string): boolean =>
      observations.selectedServers.length > 0 &&
      list.shared &&
      entry.startsWith('mcp__') &&
      !prefixes.some((prefix) => entry.startsWith(prefix));
    const stale = list.unmatched.filter(
      (entry) => elsewhere.every((unmatched) => unmatched.has(entry)) && !ofOtherServer(entry),
    );
    if (stale.length === 0) return [];
    const offered = subjects.flatMap(({ server }) => server.tools?.offered ?? []);
    const named = stale.map((entry, index) => {
      const prefix = prefixes.find((one) => entry.startsWith(one)) ?? '';
      const nearest = index < MAX_SUGGESTIONS ? nearestName(entry.slice(prefix.length), offered) : undefined;
      return nearest ? `${entry} (nearest: ${prefix}${nearest})` : entry;
    });
    return {
      rule: 'whitelist-stale' as const,
      subject: others.length === 0 ? first : undefined,
      file: list.file,
      tools: stale,
      message: `${count(stale.length, 'entry', 'entries')} in ${list.label} ${stale.length === 1 ? 'matches' : 'match'} no tool: ${listOf(named)}.`,
      fix: 'Correct or remove them.',
    };
  });
};

/** Adds up the tools that each client gets in each project, and reports a client's highest total. */
export const toolLimit: SetupRule = (observations) => {
  const totals = new Map<string, { title: string; limit: ToolLimit; tools: number }>();
  for (const { registered, server } of observations.servers) {
    const visibleTools = (server.tools?.offered.length ?? 0) - (server.tools?.hidden.length ?? 0);
    const clients = new Map(
      registered.configs
        .filter(({ winner }) => winner)
        .map((one) => [`${one.adapter.id}\0${one.project}`, one.adapter]),
    );
    for (const [key, { id, toolLimit: limit }] of clients) {
      if (limit)
        totals.set(key, { title: CLIENT_TITLES[id], limit, tools: (totals.get(key)?.tools ?? 0) + visibleTools });
    }
  }
  const worst = new Map([...totals.values()].sort((a, b) => a.tools - b.tools).map((total) => [total.title, total]));
  return [...worst.values()]
    .filter(({ tools, limit }) => tools > limit.tools)
    .map(({ title, tools, limit }) => ({
      rule: 'tool-limit',
      severity: limit.firm ? undefined : 'info',
      message: `${title} is offered ${tools} tools, and ${limit.firm ? 'takes' : 'is reported to take'} at most ${limit.tools}.`,
      fix: 'Turn off the servers or tools that you do not need.',
    }));
};
