// The headers that a remote entry gets from a command, as with Claude Code's `headersHelper`.
import { createMasker, type Masker, secretsInTable } from '../../model/mask.js';
import { messageOf } from '../../model/text.js';
import { runHeaderCommand } from '../../os/header-command.js';
import type { ProbeResult } from '../../probe/types.js';
import type { ProbeTarget } from './target.js';

type Headers = Readonly<Record<string, string>>;

/** `target` is the one that was probed: its masker hides what the command printed, too. */
type HeaderedProbe = { readonly listing: ProbeResult; readonly target: ProbeTarget; readonly headers?: Headers };

function withHeaders(target: ProbeTarget, headers: Headers): ProbeTarget {
  const { launch, masker } = target;
  if (launch.transport === 'stdio') return target;
  const printed = createMasker(secretsInTable(headers));
  const both: Masker = {
    text: (text) => masker.text(printed.text(text)),
    name: (name) => masker.name(printed.name(name)),
    args: (args) => masker.args(printed.args(args)),
  };
  const replaced = new Set(Object.keys(headers).map((name) => name.toLowerCase()));
  const kept = Object.entries(launch.headers).filter(([name]) => !replaced.has(name.toLowerCase()));
  return { ...target, masker: both, launch: { ...launch, headers: { ...Object.fromEntries(kept), ...headers } } };
}

function commandFailure(error: unknown): ProbeResult {
  const message = messageOf(error);
  const remedy = 'Run that command in a shell. It must print a JSON object of headers, and exit with 0.';
  return {
    kind: 'failed',
    diagnosis: { cause: 'unknown', summary: message, remedy },
    message,
    stderr: '',
    seen: { pages: [] },
  };
}

/**
 * Probes a target with the headers of its command, if it has one. The command may ask a password manager, so it is run
 * again only when the `earlier` headers have stopped working.
 */
export async function probeWithHeaders(
  target: ProbeTarget,
  earlier: Headers | undefined,
  signal: AbortSignal,
  probe: (target: ProbeTarget) => Promise<ProbeResult>,
): Promise<HeaderedProbe> {
  const { launch } = target;
  if (launch.transport === 'stdio' || !launch.headerCommand) return { listing: await probe(target), target };
  const attempt = async (headers: Headers): Promise<HeaderedProbe> => {
    const headered = withHeaders(target, headers);
    return { listing: await probe(headered), target: headered, headers };
  };
  const reused = earlier && (await attempt(earlier));
  const status = reused?.listing.seen.http?.status;
  if (reused && status !== 401 && status !== 403) return reused;

  const { script, env, inherited, cwd } = launch.headerCommand;
  let headers: Headers;
  try {
    headers = await runHeaderCommand(script, { env: { ...inherited, ...env }, cwd, signal });
  } catch (error) {
    return { listing: commandFailure(error), target };
  }
  return attempt(headers);
}
