// Runs every rule over the observations, and turns the results into the snapshot's connections and findings.
import { bySeverity, RULES, type Rule, type Severity } from '../model/rules.js';
import type { Finding, Snapshot } from '../model/snapshot.js';
import { oneLine } from '../model/text.js';
import type { Observations, ServerObservations } from '../model/observations.js';
import type { DraftFinding, ServerRule, SetupRule, Verdict } from './rule.js';
import { missesFirstTurn, serverRefused, staleList, unreadPages } from './accepted.js';
import { brokenConnections, hangingCalls, skippedTools } from './connections/findings.js';
import { verdictsOf, withConnections } from './connections/verdict.js';
import { failedDrill, notDrilled } from './drilled.js';
import { scopeConflict, supervisorBypassed } from './one-scope.js';
import {
  commandNotFound,
  entryIssues,
  fileIssues,
  ignoredLocation,
  missingServers,
  unapproved,
  entryRemoved,
} from './registered.js';
import {
  crashLoop,
  endedByProbe,
  failedReload,
  hardExits,
  orphans,
  stoppedListener,
  supervision,
  unseenWrapper,
} from './supervised.js';
import { probeFailed, stdoutNoise, transportErrors, unhandledDisconnects } from './transport.js';
import {
  hiddenTools,
  invalidTools,
  notAudited,
  nothingAudited,
  notWhitelisted,
  staleEntries,
  toolLimit,
  toolsLost,
} from './whitelist.js';

const MAX_TEXT_LENGTH = 1200;

const SERVER_RULES: readonly ServerRule[] = [
  entryRemoved,
  entryIssues,
  commandNotFound,
  ignoredLocation,
  unapproved,
  supervisorBypassed,
  scopeConflict,
  notWhitelisted,
  serverRefused,
  invalidTools,
  skippedTools,
  unreadPages,
  staleList,
  missesFirstTurn,
  toolsLost,
  hiddenTools,
  notAudited,
  endedByProbe,
  brokenConnections,
  crashLoop,
  stoppedListener,
  hangingCalls,
  orphans,
  failedReload,
  supervision,
  unseenWrapper,
  hardExits,
  probeFailed,
  transportErrors,
  stdoutNoise,
  unhandledDisconnects,
  failedDrill,
  notDrilled,
];

const SETUP_RULES: readonly SetupRule[] = [fileIssues, missingServers, staleEntries, toolLimit, nothingAudited];

/** These show only that the server fails in our environment, which may lack the agent's virtualenv or tokens. */
const ENVIRONMENT_RULES: readonly Rule[] = ['probe-failed', 'command-not-found', 'variable-unset'];

/** An error from one of these already says why the server's tools could not be audited. */
const PREVENTS_AUDIT: readonly Rule[] = [
  'probe-failed',
  'command-not-found',
  'not-registered',
  'calls-failing',
  'no-tools',
];

function worksForAnAgent(verdicts: readonly Verdict[]): boolean {
  // A remote server is the same for every agent, so a probe that fails counts while it is any agent's newest evidence.
  if (verdicts.some(({ link, connection }) => link.isRemote && connection.state === 'broken')) return false;
  // An instance of an older entry proves nothing about this one.
  return verdicts.some(({ link: { instance, isRemote }, connection }) =>
    isRemote ? connection.state === 'ok' : instance?.state === 'up' && !instance.outdated,
  );
}

/** In order of precedence: `off` in the settings, a server that works for an agent, the settings, `--production`. */
function severityOf(
  { rule, severity, exemptFromProduction }: DraftFinding,
  subject: ServerObservations | undefined,
  observations: Observations,
  verdicts: readonly Verdict[],
): Severity | 'off' {
  const chosen = (subject ?? observations).rules[rule];
  if (chosen === 'off') return chosen;
  // A wrapper that is missing at its full path is missing in every environment.
  const wrapper = subject?.missingCommand?.wrapper ? subject.missingCommand.word : subject?.missingWrapper;
  const mayBeOurEnvironment =
    ENVIRONMENT_RULES.includes(rule) && !(rule === 'command-not-found' && wrapper?.includes('/'));
  if (mayBeOurEnvironment && worksForAnAgent(verdicts)) return 'info';
  const isCompulsory = observations.production && RULES[rule].production && !exemptFromProduction;
  return chosen ?? (isCompulsory ? 'error' : (severity ?? RULES[rule].severity));
}

/** Worst first; within a severity, in the order of the five steps. */
function findingsOf(
  observations: Observations,
  verdictsFor: (subject?: ServerObservations) => readonly Verdict[],
): Finding[] {
  const drafts: ReturnType<SetupRule> = [
    ...SETUP_RULES.flatMap((rule) => rule(observations)),
    ...observations.servers.flatMap((subject) =>
      SERVER_RULES.flatMap((rule) => rule(subject, observations, verdictsFor(subject))).map((draft) => ({
        ...draft,
        subject,
      })),
    ),
  ];
  const findings = drafts.flatMap((draft): Finding[] => {
    const { rule, subject, name, file, line, tools, cause } = draft;
    const severity = severityOf(draft, subject, observations, verdictsFor(subject));
    if (severity === 'off') return [];
    return [
      {
        rule,
        severity,
        server: subject?.server.name ?? (name === undefined ? null : oneLine(name)),
        serverId: subject?.server.id ?? null,
        message: oneLine(draft.message, MAX_TEXT_LENGTH),
        fix: oneLine(draft.fix, MAX_TEXT_LENGTH),
        file: file && oneLine(file, MAX_TEXT_LENGTH),
        line,
        tools: tools && [...tools],
        cause,
      },
    ];
  });
  // A server that could not be audited because of an error of its own is reported once, by that error.
  const explained = new Set(
    findings
      .filter(({ rule, severity }) => severity === 'error' && PREVENTS_AUDIT.includes(rule))
      .map(({ serverId }) => serverId),
  );
  return findings
    .filter(({ rule, serverId }) => rule !== 'not-audited' || serverId === null || !explained.has(serverId))
    .sort((a, b) => bySeverity(a, b) || RULES[a.rule].step - RULES[b.rule].step);
}

export function judge(observations: Observations): Pick<Snapshot, 'servers' | 'findings'> {
  const verdicts = new Map(observations.servers.map((subject) => [subject, verdictsOf(subject, observations)]));
  const verdictsFor = (subject?: ServerObservations): readonly Verdict[] => (subject && verdicts.get(subject)) ?? [];
  return {
    servers: observations.servers.map((subject) => withConnections(subject.server, verdictsFor(subject))),
    findings: findingsOf(observations, verdictsFor),
  };
}
