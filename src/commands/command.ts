// What a command declares. This is plain data, so that a command can run without loading the argument parser.
import type { CommandContext } from './context.js';

export type CliFlag<Value = unknown> = {
  /** As the help shows it: `--project <dir>`, `-y, --yes`, `--no-probe`. */
  readonly usage: string;
  readonly help: string;
  /** The key of a flag that cannot be given with this one. */
  readonly conflicts?: string;
  /** Parses the value, or throws an error that says what is valid. A flag without it is a switch. */
  parse?(this: void, text: string, previous?: Value): Value;
};

/** Each key is the flag's name in camel case, without any `no-`: `trustProject`, `probe`. */
export type FlagSet = Readonly<Record<string, CliFlag>>;

export type FlagValues<Declared extends FlagSet> = {
  readonly [Key in keyof Declared]?: Declared[Key] extends { parse(text: string): infer Value } ? Value : boolean;
};

export type CliCommand<Declared extends FlagSet = FlagSet> = {
  /** The flags that it honours, which are all that its help shows. */
  readonly flags: Declared;
  /** Restricting flags that it accepts because it behaves that way anyway: `check` is always `--read-only`. */
  readonly impliedFlags?: readonly CliFlag[];
  readonly examples?: readonly (readonly [line: string, meaning: string])[];
  /** Resolves to the exit code. */
  run(values: FlagValues<Declared>, context: CommandContext): Promise<number>;
};

/** Infers the type of the values that `run` gets from the flags. */
export function defineCommand<Declared extends FlagSet>(command: CliCommand<Declared>): CliCommand<Declared> {
  return command;
}
