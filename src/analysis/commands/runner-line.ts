type RunnerLine = {
  /** Each option with its value; `''` for one that takes none. */
  readonly options: readonly (readonly [name: string, value: string])[];
  /** The first word that is not an option, and all after it. */
  readonly rest: readonly string[];
};

/** Splits the arguments of a runner such as npx or uv, given which of its options take a value. */
export function readRunnerLine(args: readonly string[], takesValue: RegExp): RunnerLine {
  const options: [string, string][] = [];
  let at = 0;
  for (let word = args[at]; word?.startsWith('-'); word = args[at]) {
    const [, name = word, value] = /^(--[^=]+)=(.*)$/.exec(word) ?? [];
    const takesNext = value === undefined && takesValue.test(name);
    options.push([name, value ?? (takesNext ? (args[at + 1] ?? '') : '')]);
    at += takesNext ? 2 : 1;
    if (word === '--') break;
  }
  return { options, rest: args.slice(at) };
}

export function valuesOf({ options }: RunnerLine, ...names: readonly string[]): string[] {
  return options.filter(([name]) => names.includes(name)).map(([, value]) => value);
}
