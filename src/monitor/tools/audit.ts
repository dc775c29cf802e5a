// Compares a server's tools with its whitelist and its clients' filters.
import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Offer } from '../../model/acceptance.js';
import { groupBy } from '../../model/group-by.js';
import type { HiddenTool, Tools } from '../../model/snapshot.js';
import { oneLine } from '../../model/text.js';
import type { Tool } from '../../model/tool.js';
import { safeToolName } from '../../model/tool-definition.js';
import type { ToolAudit } from '../../model/observations.js';
import { LimitError, MAX_BLOCKING_MS, withinTime } from '../../files/parser-limits.js';
import { matchList } from '../../analysis/whitelists/match.js';
import type { ConfiguredServer } from '../config/configured-server.js';
import { viewOfClients } from './client-view.js';
import { findOwnFilter } from './own-filter.js';
import type { ServerListing } from './probe-scheduler.js';

export type AuditResult = {
  readonly audit: ToolAudit;
  readonly tools?: Pick<Tools, 'offered' | 'hidden' | 'subagents' | 'whitelist'>;
};

function whyNotAuditable({ lists, settings }: ConfiguredServer, { audit }: ServerListing): string | undefined {
  if (lists.issues.length > 0) return 'a list that applies to it cannot be read';
  if (settings.auditBarred) return 'its auditEnv comes from a folder that is not trusted';
  const { state, message, needsConsent } = audit?.probe ?? {};
  if (needsConsent) return undefined;
  return state === 'failed' || state === 'skipped' ? `the probe with auditEnv did not succeed: ${message}` : undefined;
}

function compare(
  configured: ConfiguredServer,
  offer: Offer,
  unfiltered: readonly Tool[] | undefined,
  auditEnvWorks: boolean,
): AuditResult {
  const { registered, lists, settings } = configured;
  const { whitelist, excludes } = lists;
  const { tools, startMs } = offer;
  const { refusals, ...byClient } = viewOfClients(registered, offer);
  const safe = (text: string): string => safeToolName(text, registered.masker);
  const about = whitelist && {
    label: oneLine(whitelist.label),
    file: whitelist.file,
    shared: whitelist.shared,
    fixArguments: whitelist.fixArguments,
    writtenIn: whitelist.writtenIn,
  };
  const unaudited: ToolAudit = {
    whitelist: about && { ...about, unmatched: [] },
    withheld: [],
    duplicates: [],
    refusals,
    startMs,
  };
  if (!tools || lists.pending) return { audit: unaudited };

  const byName = groupBy(tools, ({ name }) => name);
  const duplicates = [...byName].flatMap(([name, group]) => (group.length > 1 ? name : []));
  const known = [
    ...new Set([
      ...byName.keys(),
      ...(unfiltered ?? []).map(({ name }) => name),
      ...(lists.registered?.patterns ?? []),
    ]),
  ];
  const adapters = [...new Set(registered.configs.map(({ adapter }) => adapter))];
  const qualify = (tool: string): string[] => adapters.flatMap((adapter) => adapter.qualify(registered.name, tool));
  const matching = withinTime(MAX_BLOCKING_MS, () => {
    const allowedOf = (names: readonly string[]): Set<string> =>
      matchList(whitelist?.patterns ?? [], names, qualify).allowed;
    const evidence = {
      listed: new Set(known),
      isAllAllowed: whitelist && allowedOf(known).size === known.length,
      hasAuditEnv: settings.auditEnv !== undefined,
      isStrict: lists.isStrict === true,
    };
    const own =
      lists.source && !auditEnvWorks
        ? findOwnFilter(lists.source, evidence, (file) => relative(registered.project, file))
        : { missing: [] };
    // A tool behind a feature flag counts as stripped only if a whitelist leaves it out.
    const optional = own.missing.filter((tool) => tool.optional).map(({ name }) => name);
    const switchedOff = whitelist ? allowedOf(optional) : new Set(optional);
    const offered = [
      ...new Set([...known, ...own.missing.map(({ name }) => name).filter((name) => !switchedOff.has(name))]),
    ];
    return {
      offered,
      doubt: own.doubt,
      matched: whitelist && matchList(whitelist.patterns, offered, qualify),
      leftOut: excludes.map(({ patterns, label }) => ({ label, names: matchList(patterns, offered, qualify).allowed })),
    };
  });
  if (!matching) {
    const { message } = new LimitError(
      'its tools take too long to match with the globs',
      `${MAX_BLOCKING_MS / 1000} s`,
    );
    return { audit: { ...unaudited, skipReason: message } };
  }
  const { offered, doubt, matched, leftOut } = matching.result;

  const hidden = new Map<string, HiddenTool>();
  const withheld: string[] = [];
  for (const name of offered) {
    const allowed = matched?.allowed.has(name);
    if (byName.has(name) && allowed !== false) continue;
    const exclusion = leftOut.find(({ names }) => names.has(name));
    if (exclusion) hidden.set(name, { name, by: `left out on purpose in ${exclusion.label}`, kind: 'excluded' });
    else
      hidden.set(name, {
        name,
        by: whitelist && !allowed ? whitelist.label : "the server's own filter",
        kind: 'whitelist',
      });
    if (allowed && !exclusion) withheld.push(safe(name));
  }
  const hiddenByClient = groupBy(byClient.hidden, ({ name }) => name);
  for (const name of byName.keys()) {
    const [first] = hiddenByClient.get(name) ?? [];
    if (first && !hidden.has(name)) hidden.set(name, first);
  }

  return {
    audit: {
      whitelist: about && { ...about, unmatched: matched?.unmatched.map(safe) ?? [] },
      ...(doubt && { skipReason: oneLine(doubt), mayFilter: true }),
      withheld,
      duplicates: duplicates.map(safe),
      refusals,
      unreadPages: byClient.unreadPages.map(safe),
      startMs,
    },
    tools: {
      offered: offered.map(safe),
      hidden: [...hidden.values()].map(({ name, by, kind }) => ({
        name: safe(name),
        by: oneLine(kind === 'invalid' ? registered.masker.text(by) : by),
        kind,
      })),
      whitelist: about?.label,
      subagents: byClient.subagents.map(({ name, file, tools: own, deadPatterns }) => ({
        name: oneLine(name),
        file: oneLine(file),
        tools: own.filter((tool) => !hidden.has(tool)).map(safe),
        deadPatterns: deadPatterns.map(safe),
      })),
    },
  };
}

/** Which of these tools would reach the model. Undefined while a whitelist is being read. */
export function auditOfList(configured: ConfiguredServer, tools: readonly Tool[]): AuditResult['tools'] {
  return compare(configured, { tools }, undefined, false).tools;
}

/** Works a server's tools out again only when its files or its lists have changed: there may be ten thousand. */
export class Auditor {
  readonly #done = new WeakMap<
    ConfiguredServer,
    { readonly inputs: readonly unknown[]; readonly audited: AuditResult }
  >();

  /** The servers, each with its `auditEnv`, for which that has been seen to bring more tools to light. */
  readonly #provenAuditEnvs = new Set<string>();

  of(configured: ConfiguredServer, listed: ServerListing): AuditResult {
    const { offer } = listed;
    const unfiltered = listed.audit?.list?.tools;
    let done = this.#done.get(configured);
    if (!done || !isDeepStrictEqual(done.inputs, [offer, unfiltered])) {
      const key = JSON.stringify([configured.registered.id, configured.settings.auditEnv]);
      if (offer.tools && unfiltered && unfiltered.length > offer.tools.length) this.#provenAuditEnvs.add(key);
      done = {
        inputs: [offer, unfiltered],
        audited: compare(configured, offer, unfiltered, this.#provenAuditEnvs.has(key)),
      };
      this.#done.set(configured, done);
    }
    const obstacle = whyNotAuditable(configured, listed);
    // Until the unfiltered list is in, a server that filters its own tools would seem to hide none.
    const waiting =
      configured.lists.pending || (listed.audit !== undefined && unfiltered === undefined && obstacle === undefined);
    const { audit, tools } = done.audited;
    if (waiting) return { audit: { ...audit, skipReason: obstacle } };
    return { audit: obstacle ? { ...audit, skipReason: obstacle, mayFilter: false } : audit, tools };
  }
}
