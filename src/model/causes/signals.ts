// What the signal that ended a server says, whatever its stderr holds.
import type { Diagnosis } from '../cause.js';
import { PIPE_REMEDY } from './patterns.js';

/** A shell or a container between us and the server reports a signal as 128 plus its number. */
export const SIGNAL_CODES: Readonly<Record<number, string>> = {
  129: 'SIGHUP',
  130: 'SIGINT',
  132: 'SIGILL',
  134: 'SIGABRT',
  136: 'SIGFPE',
  137: 'SIGKILL',
  139: 'SIGSEGV',
  141: 'SIGPIPE',
  143: 'SIGTERM',
};

const NATIVE_FAULT = 'The fault is in native code: the runtime, an add-on or a library. Reinstall or update those.';

const CRASH_REMEDIES: Readonly<Record<string, string>> = {
  SIGSEGV: NATIVE_FAULT,
  SIGBUS: NATIVE_FAULT,
  SIGFPE: NATIVE_FAULT,
  SIGILL: 'A binary uses an instruction that this processor lacks. Install a build for this machine.',
  SIGXCPU: 'It went over its limit of CPU time. Raise that limit (ulimit -t).',
  SIGXFSZ: 'It went over its limit on the size of a file. Raise that limit (ulimit -f).',
};

/** Undefined for a signal such as SIGABRT, which a process raises itself once it has printed the reason. */
export function signalCause(signal: string): Diagnosis | undefined {
  if (signal === 'SIGPIPE') return { cause: 'broken-pipe', summary: 'broken pipe', remedy: PIPE_REMEDY };
  const remedy = CRASH_REMEDIES[signal];
  if (remedy) return { cause: 'crashed', summary: `crashed with ${signal}`, remedy };
  if (!/^SIG(?:KILL|TERM|INT|HUP|QUIT|USR\d)$/.test(signal)) return undefined;
  const suspects = signal === 'SIGKILL' ? 'an out-of-memory kill in the system log, or ' : '';
  return {
    cause: 'killed',
    summary: `killed by ${signal}`,
    remedy: `Something outside ended it. Look for ${suspects}a script or agent that ends processes by name.`,
  };
}
