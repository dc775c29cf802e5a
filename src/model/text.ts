// oxlint-disable no-control-regex -- finding control characters is this file's job

/** CSI sequences, then OSC, DCS and similar strings up to their terminator, then two-character escapes. */
const SEQUENCES =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|(?:\x1b[\]PX^_]|\x9d)[^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]/g;
/** Includes the bidirectional overrides, which reorder what a terminal shows. */
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;

/** Text from a server, a log or a config, without the control sequences that a terminal would obey. Line feeds stay. */
export function plain(text: string): string {
  return text.replace(SEQUENCES, '').replace(CONTROLS, '').replaceAll('\t', '  ');
}

/** Outside text as one bounded line. Mask before calling this: a secret cut in half is no longer recognised. */
export function oneLine(text: string, limit = 400): string {
  const line = plain(text).replace(/\s+/g, ' ').trim();
  return line.length > limit ? `${line.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…` : line;
}

/** Like `oneLine`, but cuts out the middle: a long error often has its reason at the end. */
export function abridged(text: string, limit = 400): string {
  const line = oneLine(text, Infinity);
  if (line.length <= limit) return line;
  const half = Math.floor(limit / 2);
  return oneLine(line, half) + line.slice(-half).replace(/^[\udc00-\udfff]/, '');
}

/** For text that is too long to mask whole. The cut falls between words, so it leaves no half of a secret. */
export function truncateAtWord(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, text.lastIndexOf(' ', limit) + 1)}…`;
}

/** "1 tool", "2 tools". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** Words as a line that a person can paste into a shell. We never run the result. */
export function commandLine(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./•-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}
