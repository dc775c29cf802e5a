// Runs every kind of search for secrets over a text or a command-line argument.
import { assignedSecrets } from './assignments.js';
import { blockSecrets } from './blocks.js';
import { loginSecrets } from './logins.js';
import { isHarmless, isOrdinaryVariable, isReference, isSecretName } from './names.js';
import { shifted, type Span, spansOf } from './spans.js';
import { tableSecrets } from './tables.js';
import { randomValuesInArgument, tokensInText } from './tokens.js';
import { urlSecrets } from './urls.js';

/** In a command line, `NAME=value` and `--header "Name: value"` carry what an entry's `env` and `headers` would. */
const VARIABLE = /(?:^|[\s;&(])(?:--env=)?([A-Z][A-Z\d_]+)=("[^"\n]*"|'[^'\n]*'|[^\s"',;&]+)/dg;
const HEADER = /(?:^|\s)(?:-H|--headers?)[ =]["']?[\w-]+: ?([^"'\n]+)/dg;

function withoutReferences(text: string, spans: readonly Span[]): Span[] {
  return spans.filter(([start, end]) => end > start && !isReference(text.slice(start, end)));
}

export function findInText(raw: string): Span[] {
  const text = raw.replaceAll('\u00a0', ' ');
  const spans = [urlSecrets, assignedSecrets, tableSecrets, loginSecrets, tokensInText, blockSecrets].flatMap((find) =>
    find(text),
  );
  return withoutReferences(text, spans);
}

/** Where the value starts, if its flag or its name says that all of it is secret. */
function namedValueStart(argument: string, flag: string, earlierFlag: string): number | undefined {
  const isSecretFlag = /^--?[\w.-]+$/.test(flag) && isSecretName(flag) && !isHarmless(flag, argument);
  // mcp-proxy takes `--headers NAME VALUE`.
  const isHeaderValue = /^(?:-H|--headers)$/.test(earlierFlag) && /^\w[\w-]*$/.test(flag);
  if ((isSecretFlag || isHeaderValue) && !argument.startsWith('--')) return 0;
  const takesPair = /^(?:-e|--env|-H|--header|-u|--(?:proxy-)?user|--login)$/.test(flag);
  const [front, name = ''] = (takesPair ? /^([a-z][\w.@-]*)(?:=|: ?)/i : /^([\w.-]+)=/).exec(argument) ?? [];
  if (!front || isOrdinaryVariable(name)) return undefined;
  const isVariable = /^[A-Z][A-Z\d_]+$/.test(name) && !/\s/.test(argument);
  const isSecret = isSecretName(name) && !isHarmless(name, argument.slice(front.length));
  return takesPair || isVariable || isSecret ? front.length : undefined;
}

/** A password that is recognised by a program's name and flag, which stand in earlier arguments. */
function loginsInArgument(args: readonly string[], index: number): Span[] {
  const argument = args[index] ?? '';
  if (!/^-[apPw]/.test(argument) && !/^-[apPw]$/.test(args[index - 1] ?? '')) return [];
  const front = `${args.slice(Math.max(0, index - 14), index).join(' ')} `;
  return shifted(loginSecrets(front + argument), -front.length).flatMap(([start]): Span[] =>
    start >= 0 ? [[start, argument.length]] : [],
  );
}

export function findInArgument(args: readonly string[], index: number): Span[] {
  const argument = args[index] ?? '';
  const flag = args[index - 1] ?? '';
  const start = namedValueStart(argument, flag, args[index - 2] ?? '');
  const variables = [...argument.matchAll(VARIABLE)].flatMap(({ 1: name = '', indices }) =>
    indices?.[2] && !isOrdinaryVariable(name) ? [indices[2]] : [],
  );
  const named: Span[] = start === undefined ? [] : [[start, argument.length]];
  const spans = [
    ...named,
    ...variables,
    ...loginsInArgument(args, index),
    ...spansOf(argument, HEADER),
    ...randomValuesInArgument(argument, flag),
  ];
  return [...withoutReferences(argument, spans), ...findInText(argument)];
}
