// What a command declares. This is plain data, so that a command can run without loading the argument parser.

export type Flag<Value = unknown> = {
  /** As the help shows it: `--project <dir>`, `-y, --yes`, `--no-probe`. */
  readonly usage: string;
  readonly help: string;
  /** The key of a flag that cannot be given with this one. */
  readonly conflicts?: string;
  /** Parses the value, or throws with what to give instead. A flag without it is a switch. */
  read?(this: void, text: string, earlier?: Value): Value;
};

/** Each key is the flag's name in camel case, less any `no-`: `trustProject`, `probe`. */
export type Flags = Readonly<Record<string, Flag>>;

export type ValuesOf<Declared extends Flags> = {
  readonly [Key in keyof Declared]?: Declared[Key] extends { read(text: string): infer Value } ? Value : boolean;
};

export type Command<Declared extends Flags = Flags> = {
  /** The flags that it honours, which are all that its help shows. */
  readonly flags: Declared;
  /** Forbidding flags that it obeys without being told, as `check` does `--read-only`. They are not refused. */
  readonly alwaysObeys?: readonly Flag[];
  readonly examples?: readonly (readonly [line: string, meaning: string])[];
  /** Resolves to the exit code. */
  run(values: ValuesOf<Declared>, args: readonly string[]): Promise<number>;
};

/** Infers the type of the values that `run` gets from the flags. */
export function defineCommand<Declared extends Flags>(command: Command<Declared>): Command<Declared> {
  return command;
}
