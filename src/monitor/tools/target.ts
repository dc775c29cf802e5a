// What a probe of a server would start or contact.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, resolve } from 'node:path';
import type { WrittenLaunch } from '../../clients/adapter.js';
import { invocationKey, whyNotProbed } from '../../clients/discovery.js';
import type { HeaderCommand, Launch, StdioLaunch } from '../../model/launch.js';
import { serverBehind } from '../../files/wrap-line.js';
import { createMasker, type Masker, secretsInTable } from '../../model/mask.js';
import { isInside } from '../../model/paths.js';
import type { HttpBehaviour } from '../../model/probe-facts.js';
import type { UnknownRecord } from '../../model/record.js';
import type { ConfiguredServer } from '../config/configured-server.js';

export type ProbeTarget = {
  /** Equal for the same invocation in the same folder and environment, so that it runs once. */
  readonly key: string;
  /** The name of its file in the probe cache. Leaves the environment out, which differs from one terminal to the next. */
  readonly cacheKey: string;
  /** Equal for entries that run one program with the same arguments, whatever their client, project or variables. */
  readonly program: string;
  readonly launch: Launch;
  readonly capabilities: UnknownRecord;
  readonly http: HttpBehaviour;
  readonly root: string;
  /** It starts in the home folder, and not where the client would start it, because the project is not trusted. */
  readonly away: boolean;
  readonly masker: Masker;
};

export type ProbePlan =
  | {
      readonly kind: 'barred';
      readonly reason: string;
      /**
       * The command of a server that is given in code, without that code's variables. It may fail or offer other tools
       * for the want of them, so its list serves only to find definitions that the client drops.
       */
      readonly bare?: ProbeTarget;
    }
  | {
      readonly kind: 'ready';
      readonly target: ProbeTarget /** The same with `auditEnv`. */;
      readonly audit?: ProbeTarget;
    };

/** Variables that a client adds only to say who it is. Probes that differ only in these are shared. */
const MARKER = /^(?:CLAUDECODE|CLAUDE_PROJECT_DIR|GEMINI_CLI|OPENCODE(?:_PID)?|COPILOT_\w+)$/;

/** With `wrap --url` it is the wrapper that connects, whatever the client. It cannot log in. */
const WRAPPER_HTTP: HttpBehaviour = {
  retriesWhenBusy: true,
  logsInOn: [],
  followsOtherOrigins: false,
  fallsBackToSse: true,
};

function digest(...parts: readonly unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32);
}

/** `node server.js` in another folder is another program. */
function programOf({ command, args, cwd }: StdioLaunch): string {
  const isScript = (word: string): boolean => /\w[./]\w|^\.\/\w/.test(word) && existsSync(resolve(cwd, word));
  return digest([command, ...args].map((word) => (isScript(word) ? resolve(cwd, word) : word)));
}

/** Whether an entry of the user's own would run a file of whatever folder it is started in. */
function namesProjectFile(
  { command, args, cwd }: Pick<StdioLaunch, 'command' | 'args' | 'cwd'>,
  written: WrittenLaunch | undefined,
  home: string,
): boolean {
  const words = (command.includes('/') ? [command, ...args] : args).flatMap((word) => [
    word,
    ...word.split(/[\s"';&=]+/),
  ]);
  const modules = args.flatMap((arg, at) => (args[at - 1] === '-m' ? [`${arg}.py`, arg.replace(/\..*/, '')] : []));
  const onlyHere = (word: string): boolean =>
    /\w/.test(word) && !isAbsolute(word) && existsSync(resolve(cwd, word)) && !existsSync(resolve(home, word));
  return /\$\{?(?:PWD|INIT_CWD)\b|env:PWD/.test(JSON.stringify(written)) || [...words, ...modules].some(onlyHere);
}

/** Moves a launch to the home folder, and takes the project off its PATH: `npx mcptether` adds its node_modules/.bin. */
function fromHome<T extends StdioLaunch | HeaderCommand>(launch: T, project: string, home: string): T {
  const { PATH, PWD, CLAUDE_PROJECT_DIR } = launch.inherited;
  const folders = PATH?.split(delimiter).filter((folder) => isInside(project, home) || !isInside(project, folder));
  const moved = { PATH: folders?.join(delimiter), PWD: PWD && home, CLAUDE_PROJECT_DIR: CLAUDE_PROJECT_DIR && home };
  return { ...launch, cwd: home, inherited: { ...launch.inherited, ...moved } };
}

const RUNS_PROJECT_FILE: ProbePlan = {
  kind: 'barred',
  reason: 'it runs a file of this folder, which is not trusted yet',
};

function targetOf(
  { registered, lists }: ConfiguredServer,
  probed: Launch,
  context: Pick<ProbeTarget, 'http' | 'root' | 'away' | 'masker'>,
): ProbeTarget {
  // A server that applies its own whitelist offers something else once that list has changed.
  const applied = lists.registered || lists.source?.registrations ? lists.whitelist?.patterns : undefined;
  const local = probed.transport === 'stdio' ? probed : undefined;
  const cwd = probed.transport === 'stdio' ? probed.cwd : probed.headerCommand?.cwd;
  const cacheKey = digest(invocationKey(probed), cwd, applied);
  // Copilot CLI adds this one for every server, and it means nothing to Node.
  const onNode = /(?:^|\/)(?:node|npx)$/.test(local?.command ?? '');
  const inherited = Object.entries(local?.inherited ?? {}).filter(
    ([name, value]) => value !== undefined && !MARKER.test(name) && !(onNode && name === 'PYTHONUNBUFFERED'),
  );
  return {
    ...context,
    key: digest(cacheKey, inherited.map((pair) => pair.join('=')).sort(), local ? undefined : context.http),
    cacheKey,
    program: local ? programOf(local) : cacheKey,
    launch: probed,
    capabilities: registered.main.adapter.capabilities,
  };
}

/** The code that gave the command is the project's, so the project must be trusted. */
function bareTargetOf(server: ConfiguredServer): ProbeTarget | undefined {
  const { main, masker } = server.registered;
  const launch = main.winner?.bareLaunch;
  if (!launch || !main.resolution.trusted || server.settings.probe === 'never') return undefined;
  return targetOf(server, serverBehind(launch), { http: WRAPPER_HTTP, root: main.project, away: false, masker });
}

export function planProbe(server: ConfiguredServer, home: string): ProbePlan {
  const { registered, settings } = server;
  const { winner, resolution, project, adapter } = registered.main;
  const reason = whyNotProbed(registered.main);
  if (!winner?.launch || reason) {
    const waiting = registered.entries.find(({ state }) => state === 'unapproved')?.reason;
    return {
      kind: 'barred',
      reason: (winner ? undefined : waiting) ?? reason ?? 'no entry is active',
      bare: bareTargetOf(server),
    };
  }
  if (settings.probe === 'never') return { kind: 'barred', reason: 'the settings say never to probe it' };

  let launch = serverBehind(winner.launch);
  // In a cloned folder, `npx x` and `python -m x` would run whatever the repository keeps under that name.
  const away = !resolution.trusted && !winner.given && project !== home;
  const moved = away && launch.transport === 'stdio' && isInside(project, launch.cwd);
  if (moved && launch.transport === 'stdio') {
    if (namesProjectFile(launch, winner.written, home)) return RUNS_PROJECT_FILE;
    launch = fromHome(launch, project, home);
  }
  if (away && launch.transport !== 'stdio' && launch.headerCommand) {
    const { script, cwd } = launch.headerCommand;
    if (namesProjectFile({ command: 'sh', args: [script], cwd }, undefined, home)) return RUNS_PROJECT_FILE;
    launch = { ...launch, headerCommand: fromHome(launch.headerCommand, project, home) };
  }

  const http =
    winner.launch.transport === 'stdio' ? WRAPPER_HTTP : { ...adapter.accepts.http, ...adapter.httpFor?.(winner) };
  const context = { http, root: away ? home : project, away: moved, masker: registered.masker };
  const { auditEnv } = settings;
  const audit =
    auditEnv && launch.transport === 'stdio'
      ? targetOf(
          server,
          { ...launch, env: { ...launch.env, ...auditEnv } },
          { ...context, masker: createMasker([...winner.secrets, ...secretsInTable(auditEnv)]) },
        )
      : undefined;
  return { kind: 'ready', target: targetOf(server, launch, context), audit };
}

/** Every probe that a plan may start, the server's own first. */
export function targetsOf(plan: ProbePlan): ProbeTarget[] {
  return (plan.kind === 'ready' ? [plan.target, plan.audit] : [plan.bare]).flatMap((target) => target ?? []);
}
