// Putting a server under `mcptether wrap`, keeping that entry able to start, and taking it out again.
import { existsSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import type { ConfigEntry } from '../../clients/adapter.js';
import { entryKey } from '../../clients/discovery.js';
import { DEFAULT_PATH, findCommand, missingLauncher } from '../../files/find-command.js';
import { isWholeLine, type Launch, readWrapLine, splitWrapLine, unwrapped, type WrapLine } from '../../model/launch.js';
import { supervisorOf } from '../../analysis/commands/restart-loop.js';
import { sameValue } from '../edit/syntax.js';
import { claim, contenders, did, hint, intend, isUnvetted, type Job, note, shown, winnerOf } from '../job.js';
import { launcherOf, PORTABLE, RUNNER_CACHE } from '../launcher.js';
import { Refusal } from '../refusal.js';
import { commandLineOf, serverCommand, setFields, setWords } from './command-line.js';

const MENDED_BY_WRAP = ['supervisor-bypassed', 'naive-restart-loop', 'disconnected', 'unsupervised'] as const;

function reread(job: Job, entry: ConfigEntry): ConfigEntry | undefined {
  return job.entries().find((other) => entryKey(other) === entryKey(entry));
}

function launcherFor(job: Job, holder: ConfigEntry): readonly string[] {
  if (holder.scope === 'project') {
    note(job, 'Teammates need mcptether on their PATH.');
    return PORTABLE.words;
  }
  const { words, copy } = launcherOf(job.installation, job.host);
  if (copy) {
    job.remark({ kind: 'copy', copy });
    note(
      job,
      `mcptether is running from a place that will not last, so the entry uses a copy in ${shown(job, copy.to)}.`,
    );
  }
  return words;
}

/** Whether what starts mcptether is there. True for an entry that is not wrapped. */
export function wrapperStarts(launch: Launch | undefined): boolean {
  return launch?.transport !== 'stdio' || missingLauncher(launch, existsSync) === undefined;
}

/** A desktop client's PATH lacks what a version manager adds, and `npx` needs `node` on it as well as itself. */
function ensurePath(job: Job, holder: ConfigEntry, launch: Launch | undefined): void {
  if (launch?.transport !== 'stdio') return;
  const server = unwrapped(launch);
  if (findCommand(server)) return;
  const found = findCommand({ ...server, inherited: job.host.env });
  if (!found || holder.scope === 'project' || RUNNER_CACHE.test(found) || found.includes('/node_modules/.bin/')) {
    note(job, `The command of ${job.name} is not found, so it will not start until that is put right.`, 'warning');
    return;
  }
  const own = holder.written?.transport === 'stdio' ? holder.written.env.PATH : undefined;
  const path = [dirname(found), own ?? server.env.PATH ?? server.inherited.PATH ?? DEFAULT_PATH].join(delimiter);
  setFields(job, holder, { keys: [job.config.adapter.fields.env, 'PATH'], value: path });
  note(job, `The client's own PATH lacks ${shown(job, dirname(found))}, so the entry gets one that has it.`);
}

/** Writes a command line, and says what else it needs in order to start. */
export function rewrite(job: Job, entry: ConfigEntry, holder: ConfigEntry, words: readonly string[]): void {
  const policy = job.resolution().commandPolicy?.(entry);
  claim(job, holder);
  setWords(job, holder, words);

  const after = reread(job, entry);
  if (policy) {
    const text = `A rule on the serverCommand (${shown(job, policy)}) matches the present command line and will not match the new one.`;
    if (entry.state === 'active' && after?.state === 'disabled') {
      throw new Refusal(`${text} The client would block the server. Allow the new command there first.`);
    }
    note(job, text, 'warning');
  }
  if (holder.scope === 'project' && !wrapperStarts(after?.launch)) {
    note(job, `mcptether is not on your own PATH yet: ${job.name} will not start until you install it.`, 'warning');
  }
  if (readWrapLine(words)) ensurePath(job, holder, after?.launch);
}

export function wrapWords(job: Job, holder: ConfigEntry, inner: readonly string[], like?: WrapLine): string[] {
  if (splitWrapLine(inner)) {
    throw new Refusal(`It already runs mcptether wrap, but with no name. Add "--name", "${job.name}" after "wrap".`);
  }
  const name = job.name.startsWith('-') ? [`--name=${job.name}`] : ['--name', job.name];
  return [...launcherFor(job, holder), 'wrap', ...(like?.flags ?? name), '--', ...inner];
}

/** Wrapping an entry that awaits approval leaves it awaiting approval. */
function subject(job: Job): ConfigEntry | undefined {
  const asked = job.options.wrap === true;
  return winnerOf(job) ?? job.entries().find(({ state }) => asked && state === 'unapproved');
}

/** The winner takes the place of the supervised entry that it hides, so it gets that entry's variables too. */
function inherit(job: Job, holder: ConfigEntry, hidden: ConfigEntry): void {
  if (holder.scope === 'project' || hidden.merged || isUnvetted(job, hidden)) return;
  if (holder.written?.transport !== 'stdio' || hidden.written?.transport !== 'stdio') return;
  for (const [name, value] of Object.entries(hidden.written.env)) {
    if (!Object.hasOwn(holder.written.env, name))
      setFields(job, holder, { keys: [job.config.adapter.fields.env, name], value });
  }
}

export function supervise(job: Job): void {
  const { options, draft, name } = job;
  const entry = subject(job);
  const line = entry && commandLineOf(job, entry);
  if (!entry || !line) {
    const why = entry ? 'Only a stdio server can be wrapped.' : 'No entry of it is active, so none is wrapped.';
    if (options.wrap && options.serverIds) hint(job, why);
    return;
  }
  const supervisor = supervisorOf(entry.launch, draft);
  if (supervisor === 'mcptether') {
    if (options.wrap && options.serverIds && !job.changed()) hint(job, 'It is already wrapped.');
    return;
  }
  const hidden = contenders(job).find((other) => other !== entry && supervisorOf(other.launch, draft) !== 'none');
  const broughtIn = job.changed() && (hidden !== undefined || supervisor === 'shell-loop' || options.production);
  if (!options.wrap && !broughtIn && !MENDED_BY_WRAP.some(job.raised)) {
    if (options.serverIds) hint(job, 'It has no supervisor. Add --wrap to put it under mcptether.');
    return;
  }
  const inner = serverCommand(job, entry);
  if (!inner) {
    throw new Refusal(
      'Its restart loop does more than run one plain command, so the server’s own command is not certain. ' +
        `Put this in place of the loop: exec mcptether wrap --name ${name} -- COMMAND`,
    );
  }
  if (entry.launch?.transport === 'stdio' && isWholeLine(entry.launch.command) && !findCommand(entry.launch)) {
    throw new Refusal('It is not wrapped while "command" holds a whole command line.');
  }
  const like = hidden && readWrapLine(commandLineOf(job, hidden)?.words ?? []);
  const same = hidden && sameValue(serverCommand(job, hidden), inner);
  rewrite(job, entry, line.holder, wrapWords(job, line.holder, inner, like));
  if (same) inherit(job, line.holder, hidden);
  // Half of a command line laid over a wrapped one starts something that nobody meant, and this puts it right.
  if (entry.written?.transport === 'stdio' && !sameValue(entry.written.words, line.words))
    intend(job, 'promotes', entry);
  const where = `the ${line.holder.scope} entry of ${name}`;
  const summary =
    supervisor === 'shell-loop' ? `Replace the restart loop in ${where} with mcptether wrap` : `Wrap ${where}`;
  did(job, summary, ...MENDED_BY_WRAP);
}

export function repoint(job: Job): void {
  const entry = subject(job);
  const line = entry && commandLineOf(job, entry);
  const wrapped = line && readWrapLine(line.words);
  if (!wrapped || !(job.raised('command-not-found') || job.changed() || job.options.wrap)) return;
  const { holder } = line;
  const copied = holder.scope !== 'project' && launcherOf(job.installation, job.host).words;
  // This plan's own copy is made only when the plan is applied.
  if (sameValue(wrapped.launcher, copied) && job.changed()) return;
  const doomed = wrapped.launcher.some((word) => RUNNER_CACHE.test(word));
  if (wrapperStarts(entry.launch) && !doomed) return;
  if (!copied && sameValue(wrapped.launcher, PORTABLE.words)) {
    if (job.changed()) return;
    throw new Refusal('Its shared entry needs mcptether on your PATH. Install it first.');
  }
  rewrite(job, entry, holder, wrapWords(job, holder, wrapped.inner, wrapped));
  did(job, `Point the wrapper of ${job.name} at this mcptether`, 'command-not-found');
}

/** Every entry of the name, since a wrapped one left under a direct one would count as bypassed. */
export function unwrap(job: Job): void {
  const isWrapped = (entry: ConfigEntry): boolean => {
    const line = commandLineOf(job, entry);
    return line?.holder === entry && readWrapLine(line.words) !== undefined;
  };
  const wrapped = job
    .entries()
    .filter((entry) => entry.state !== 'ignored' && entry.state !== 'invalid' && isWrapped(entry));
  if (wrapped.length === 0 && job.options.serverIds) hint(job, 'No entry of it starts with mcptether wrap.');
  for (const found of wrapped) {
    job.attempt(() => {
      const entry = reread(job, found);
      const inner = entry && serverCommand(job, entry);
      if (!inner) return;
      rewrite(job, entry, entry, inner);
      // The wrapper may be what kept the client from running it, or from running it as a higher layer meant.
      for (const winner of job.entries().filter(({ state }) => state === 'active')) intend(job, 'promotes', winner);
      did(job, `Unwrap the ${entry.scope} entry of ${job.name}`);
    });
  }
}
