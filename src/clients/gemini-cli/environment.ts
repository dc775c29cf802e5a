// The variables that Gemini CLI loads, and the ones that it keeps from a server.
import type { Environment } from '../../model/host.js';
import { stringsOf, type UnknownRecord, valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { argvOf, hasOption } from '../shared/command-line.js';
import { type LoadedVariables, nearestEnvFile } from '../shared/gemini-family.js';
import { pickVariables } from '../shared/references.js';
import { GEMINI } from './sources.js';

const SECRET_NAME =
  /TOKEN|SECRET|PASSW(?:OR)?D|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT|^(?:CLIENT_ID|DB_URI|CONNECTION_STRING|DATABASE_URL|AWS_DEFAULT_REGION|AZURE_(?:CLIENT|TENANT)_ID|SLACK_WEBHOOK_URL|TWILIO_ACCOUNT_SID|GOOGLE_CLOUD_(?:PROJECT|ACCOUNT)|FIREBASE_PROJECT_ID)$/i;
/** The commonest patterns of secret values. Gemini CLI withholds such a variable from servers whatever its name. */
const SECRET_VALUE =
  /^-----BEGIN |^(?:https?|ftp|smtp):\/\/[^:\s/]+:[^@\s]+@|^(?:gh[pousr]_|github_pat_|AIzaSy|xox[abpr]-)/;

/** Variables that change what an interpreter loads. Gemini CLI drops them from an entry's `env`. */
export const BLOCKED =
  /^(?:NODE_(?:OPTIONS|PATH)|ELECTRON_RUN_AS_NODE|PYTHON(?:PATH|STARTUP)|RUBY(?:OPT|LIB)|PERL5(?:OPT|LIB|DB)|LD_(?:PRELOAD|AUDIT|DEBUG|PROFILE|LIBRARY_PATH)|DYLD_(?:INSERT_LIBRARIES|\w+_PATH)|(?:BASH_)?ENV|JAVA_TOOL_OPTIONS|_JAVA_OPTIONS|CLASSPATH|DOTNET_STARTUP_HOOKS)$/i;

export type GeminiEnvironment = LoadedVariables & { readonly variables: Environment; readonly inherited: Environment };

/** A `.env` is loaded only in a trusted folder. */
export function environmentOf(query: ConfigQuery, settings: UnknownRecord, loads: boolean): GeminiEnvironment {
  const skipsLocal =
    valueAt(settings, 'advanced', 'ignoreLocalEnv') === true || hasOption(argvOf(query), '--ignore-env');
  const file = loads ? nearestEnvFile(GEMINI, query, skipsLocal) : { loaded: {}, fromProject: false };
  const variables = { ...query.host.env, ...file.loaded };
  const listed = (list: string, name: string): boolean =>
    stringsOf(valueAt(settings, 'security', 'environmentVariableRedaction', list)).some(
      (one) => one.toUpperCase() === name.toUpperCase(),
    );
  const passes = (name: string, value: string): boolean =>
    /^(?:GEMINI_CLI|GIT_CONFIG)_/.test(name) ||
    (!SECRET_VALUE.test(value) && (listed('allowed', name) || (!listed('blocked', name) && !SECRET_NAME.test(name))));
  return { ...file, variables, inherited: { ...pickVariables(variables, passes), GEMINI_CLI: '1' } };
}
