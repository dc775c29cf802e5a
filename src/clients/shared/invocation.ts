// Expands the variables in an entry as its client would, and collects the secrets and issues met on the way.
import { basename } from 'node:path';
import { readWrapLine } from '../../files/wrap-line.js';
import type { ConfigEntry, ConfigIssue, WrittenLaunch } from '../../model/config-entry.js';
import type { Environment } from '../../model/host.js';
import type { Launch } from '../../model/launch.js';
import { fallbackShellOf } from '../../files/fallback-shell.js';
import { inheritedSecrets, isSecretName, secretsInArguments, secretsInTable } from '../../model/mask.js';
import { referencesIn } from './spellings.js';

type LaunchField = 'command' | 'args' | 'env' | 'url' | 'headers';

/** Looks up a variable. An unset one is reported, unless `optional` says that the reference has a default. */
export type VariableLookup = (name: string, optional?: boolean) => string | undefined;

/** The rules by which one client turns a written entry into a launch. */
export type LaunchDialect = {
  readonly title: string;
  /** The variables that references can see. */
  readonly variables: Environment;
  readonly expand: (text: string, lookup: VariableLookup, field: LaunchField) => string;
  /** How to refer to a variable in this client's syntax; undefined if it expands no variables. */
  readonly formatReference: (name: string) => string | undefined;
  readonly inherited: Environment;
  readonly cwd: string;
  /** Matches valid references that `expand` leaves in place because only the client knows their values. */
  readonly clientResolved?: RegExp;
  /** Runs after `expand`, for a client that blanks or garbles the remaining references instead of passing them on. */
  readonly mangle?: (text: string, lookup: VariableLookup, field: LaunchField) => string;
  /** For a client whose entries can name a command that prints headers: that field, and the variables that it adds. */
  readonly headerCommand?: {
    readonly field: string;
    readonly env?: (server: string, url: string) => Readonly<Record<string, string>>;
  };
  /** What the client does with a malformed entry, as a phrase. The default is "skips this entry". */
  readonly refusal?: string;
};

const SHELL = /^(?:ba|da|z|k|a|fi)?sh$/;
const INTERPRETER = /^(?:node|bun|deno|tsx|python[\d.]*|ruby|php|(?:ba|z)?sh)$/;

/** How many bad references of one entry are named. The others are named once those are corrected. */
export const MAX_REFERENCES_SHOWN = 20;

function mapValues(table: Readonly<Record<string, string>>, change: (text: string) => string): Record<string, string> {
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [key, change(value)]));
}

function tildeIssues([program = '', ...args]: readonly string[], title: string): ConfigIssue[] {
  const at = args.findIndex((arg) => arg.startsWith('~/'));
  if (at < 0 || args.slice(0, at).some((arg) => /^-\w*c$/.test(arg))) return [];
  // Some servers expand `~` in their arguments. An interpreter never expands it in the path of its script.
  const isScript = INTERPRETER.test(basename(program)) && args.slice(0, at).every((arg) => arg.startsWith('-'));
  return [
    {
      rule: 'entry-suspect',
      severity: isScript ? 'warning' : 'info',
      message: `An argument starts with ~, which ${title} passes on as it is.`,
      fix: 'Write the full path.',
    },
  ];
}

function unsetIssues(unset: readonly string[], title: string): ConfigIssue[] {
  if (unset.length === 0) return [];
  const more = unset.length - MAX_REFERENCES_SHOWN;
  const names = unset.slice(0, MAX_REFERENCES_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
  const message = `The entry refers to ${names}, which ${unset.length === 1 ? 'is' : 'are'} not set.`;
  return [{ rule: 'variable-unset', message, fix: `Set ${names} where ${title} starts.` }];
}

function headerVariableIssue(name: string, title: string): ConfigIssue {
  return {
    rule: 'variable-unset',
    message: `A --header-env names a variable that is not set where ${title} starts the wrapper, so it sends nothing.`,
    fix: /^[A-Z_][A-Z\d_]*$/.test(name)
      ? `Set ${name} in the entry's env.`
      : 'Give the name of a variable, not its value.',
  };
}

/** For references in another client's syntax. `unexpanded` maps each one to its variable's name. */
function unexpandedIssues(unexpanded: ReadonlyMap<string, string>, dialect: LaunchDialect): ConfigIssue[] {
  const outcome = dialect.mangle ? 'does not get its value' : 'gets that text instead of a value';
  return [...unexpanded].map(([reference, name]) => {
    const correctForm = dialect.formatReference(name);
    return {
      rule: 'variable-unset',
      message: `${dialect.title} does not expand ${reference}, so the server ${outcome}.`,
      fix: correctForm ? `Write ${correctForm}.` : 'Write the value itself.',
    };
  });
}

export function resolveLaunch(
  written: WrittenLaunch,
  dialect: LaunchDialect,
): Pick<ConfigEntry, 'launch' | 'secrets' | 'issues'> {
  const { title, inherited, cwd } = dialect;
  const secrets: string[] = [];
  const unset = new Set<string>();
  const unexpanded = new Map<string, string>();
  const words = written.transport === 'stdio' ? (readWrapLine(written.words)?.inner ?? written.words) : [];
  const own = written.transport === 'stdio' ? written.env : {};
  const inShell = SHELL.test(basename(words[0] ?? ''));

  const expand = (text: string, field: LaunchField): string => {
    // A reference left in an argument is fine if the command is a shell, or if the entry's own `env` defines the
    // variable, since mcp-remote expands those itself.
    const leftForServer = (name: string): boolean => field === 'args' && (inShell || Object.hasOwn(own, name));
    const lookup: VariableLookup = (name, optional) => {
      const value = Object.hasOwn(dialect.variables, name) ? dialect.variables[name] : undefined;
      if (value === undefined && !optional && !leftForServer(name)) unset.add(name);
      // A folder in an argument is no secret, and masking it would hide every path in a trace.
      if (value && (isSecretName(name) || !value.startsWith('/'))) secrets.push(...secretsInTable({ [name]: value }));
      return value;
    };
    const expanded = dialect.expand(text, lookup, field);
    const isSet = (name: string): boolean => Boolean(dialect.variables[name] ?? inherited[name]);
    const remaining = new Set(referencesIn(expanded, isSet).map(({ reference }) => reference));
    for (const { reference, shown, name } of referencesIn(text, isSet)) {
      if (unexpanded.size >= MAX_REFERENCES_SHOWN) break;
      if (!remaining.delete(reference) || unset.has(name) || leftForServer(name)) continue;
      if (!dialect.clientResolved?.test(reference)) unexpanded.set(shown, name);
    }
    return dialect.mangle?.(expanded, lookup, field) ?? expanded;
  };

  let launch: Launch;
  if (written.transport === 'stdio') {
    const [command = '', ...args] = written.words.map((word, index) => expand(word, index === 0 ? 'command' : 'args'));
    const env = mapValues(written.env, (text) => expand(text, 'env'));
    launch = { transport: 'stdio', command, args, env, inherited, cwd };
    // Our own script holds no secret, and is long enough to make the search slow for a few hundred entries.
    const words = [command, ...args].slice(fallbackShellOf([command, ...args])?.length);
    secrets.push(...secretsInTable(env), ...secretsInArguments(words), ...inheritedSecrets(inherited));
  } else {
    const headers = mapValues(written.headers, (text) => expand(text, 'headers'));
    launch = { transport: written.transport, url: expand(written.url, 'url'), headers };
    secrets.push(...secretsInTable(headers), ...secretsInArguments([launch.url]));
  }

  const issues = [...unsetIssues([...unset], title), ...unexpandedIssues(unexpanded, dialect)];
  if (launch.transport === 'stdio') {
    const expanded = [launch.command, ...launch.args];
    const line = readWrapLine(expanded);
    issues.push(...tildeIssues(line?.inner ?? expanded, title));
    if (line?.remote) {
      const variables = Object.values(line.remote.headerEnv);
      const { env } = launch;
      const values = variables.map((name) => env[name] ?? inherited[name]);
      issues.push(...variables.flatMap((name, at) => (values[at] ? [] : headerVariableIssue(name, title))));
      // `Authorization=DOCS_AUTH` looks like a secret, but the secret is that variable's value.
      return {
        launch,
        issues,
        secrets: [
          ...secrets.filter((secret) => !variables.includes(secret)),
          ...values.flatMap((value) => value ?? []),
        ],
      };
    }
  }
  return { launch, secrets, issues };
}
