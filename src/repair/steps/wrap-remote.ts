// The steps that put a remote server behind `mcptether wrap --url`, and take it out again.
import type { ConfigEntry } from '../../clients/adapter.js';
import { wrapLineOf, writeWrapLine } from '../../files/wrap-line.js';
import type { RemoteLaunch, RemoteSource } from '../../model/launch.js';
import { secretsInArguments } from '../../model/mask.js';
import { commandLine } from '../../model/text.js';
import { RefusalError } from '../refusal-error.js';
import { type FieldChanges, remoteFields, wrappedFields } from '../remote-entry.js';
import { setFields, setWords } from './command-line.js';
import {
  currentEntry,
  entryTitle,
  hint,
  isShared,
  note,
  recordRepair,
  requireEditable,
  type StepContext,
} from './context.js';
import { ownCopyOf } from './local-copy.js';
import { flagsFor, starterFor } from './wrapper-words.js';

/** The fields with which the clients set up a login of their own. */
const LOGIN_FIELDS = [
  'oauth',
  'auth',
  'authProviderType',
  'oauthClient',
  'oauthClientId',
  'oauthScopes',
  'oauth_resource',
  'scopes',
];
const NEEDS_LOGIN = "It needs the client's own OAuth login, which the wrapper cannot use, so it stays as it is.";

const setsUpLogin = ({ raw }: ConfigEntry): boolean => LOGIN_FIELDS.some((field) => raw[field]);

/** Goes by the entry and by what the server answered. A client's stored tokens are never read. */
function whyLoginIsInDoubt(context: StepContext, entry: ConfigEntry, launch: RemoteLaunch): string | undefined {
  const { probe } = context;
  const hasOwnLogin = launch.headerCommand ?? Object.keys(launch.headers).some((name) => /^authorization$/i.test(name));
  if (setsUpLogin(entry)) return NEEDS_LOGIN;
  if (probe?.state === 'needs-login')
    return hasOwnLogin ? 'The server refuses its credentials. Correct them first.' : NEEDS_LOGIN;
  if (probe?.state === 'ok' || hasOwnLogin) return undefined;
  if (!context.options.noProbe)
    return "It was not reached, so it may need the client's own OAuth login. If it does not, add --no-probe.";
  note(
    context,
    `${context.name} was not contacted. If it needs the client's OAuth login, it will not work wrapped.`,
    'warning',
  );
  return undefined;
}

/** Every user of the machine can read a command line. */
function requireNoSecretIn(
  context: StepContext,
  entry: ConfigEntry,
  launch: RemoteLaunch,
  written: RemoteSource,
): void {
  const isSecret = secretsInArguments([launch.url]).length > 0 || entry.secrets.some((one) => launch.url.includes(one));
  if (isSecret || /\$\{|\{file:/.test(launch.url)) {
    throw new RefusalError(
      'Its URL may hold a secret, which would show in the list of processes. Move that to a header.',
    );
  }
  const after = currentEntry(context, entry)?.launch;
  const script = after?.transport === 'stdio' ? wrapLineOf(after)?.remote?.headerCommand : written.headerCommand;
  const literals = secretsInArguments([script ?? '']).filter((one) => !one.includes('$'));
  if (script !== written.headerCommand || (launch.headerCommand && literals.length > 0)) {
    throw new RefusalError(
      'Its header helper would put a secret in the list of processes. Move the command into a script first.',
    );
  }
}

function applyChanges(context: StepContext, entry: ConfigEntry, changes: FieldChanges): void {
  const fields = Object.entries(changes).map(([key, value]) => ({ keys: [key], value }));
  setFields(context, entry, ...fields);
}

function requireOneLayer(context: StepContext): void {
  if (context.entries().some(({ merged }) => merged))
    throw new RefusalError('Its client merges it from several files. Reduce it to one with --keep first.');
}

export function wrapRemote(context: StepContext, found: ConfigEntry, launch: RemoteLaunch): void {
  const { name, options, config, host } = context;
  if (!options.serverIds) {
    const command = commandLine(['mcptether', 'fix', name, '--wrap']);
    hint(context, setsUpLogin(found) ? NEEDS_LOGIN : `It is remote. To wrap it too, run ${command}.`);
    return;
  }
  const doubt = whyLoginIsInDoubt(context, found, launch);
  if (doubt) throw new RefusalError(doubt);
  requireOneLayer(context);
  const entry = ownCopyOf(context, found);
  if (isShared(context, entry)) {
    throw new RefusalError(
      'It is remote and shared, and a teammate without mcptether would lose it. Add --local to wrap it for you alone.',
    );
  }
  requireEditable(context, entry);
  const { remote, changes } = wrappedFields(config.adapter, entry, host.env);
  const words = writeWrapLine({ ...starterFor(context, entry, 'remote'), flags: flagsFor(context), remote });
  setWords(context, entry, words);
  applyChanges(context, entry, changes);
  requireNoSecretIn(context, entry, launch, remote);
  recordRepair(context, `Wrap ${entryTitle(context, entry)}`, 'unsupervised');
}

export function unwrapRemote(context: StepContext, entry: ConfigEntry, remote: RemoteSource): void {
  requireOneLayer(context);
  requireEditable(context, entry);
  applyChanges(context, entry, remoteFields(context.config.adapter, entry.raw, remote));
}
