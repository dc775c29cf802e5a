// How VS Code reads an entry of its own files. Cursor, its fork, documents the same variables and `envFile`.
import { basename, resolve } from 'node:path';
import type { ConfigEntry, ConfigIssue } from '../../model/config-entry.js';
import { secretsInTable } from '../../model/mask.js';
import { valueAt } from '../../model/record.js';
import type { ConfigQuery } from '../adapter.js';
import { readEntry } from './config-file.js';
import type { FieldReader } from './fields.js';
import type { LaunchDialect } from './invocation.js';
import type { EntryReader } from './layers.js';
import { envFileSkipReason, readEnvFile } from './references.js';
import { expandHome, isProjectFile, startFolder } from './user-folders.js';

/** Variables that only the editor can resolve, by asking the user, an extension or its own settings. */
const EDITOR_VARIABLE = /\$\{(?:input|command|config|workspaceFolder):[^{}]*\}/;
const PROJECT_VARIABLE = /\$\{(?:workspace(?:Folder|Root)|cwd)\}/;

type Editor = {
  readonly title: string;
  readonly readFields: FieldReader;
  /** Whether the editor expands a leading `~` in the command and the arguments. */
  readonly expandsHome: boolean;
};

function expanderOf({ host, project }: ConfigQuery, { expandsHome }: Editor): LaunchDialect['expand'] {
  const known = new Map([
    ['userHome', host.home],
    ['workspaceFolder', project],
    ['workspaceRoot', project],
    ['cwd', project],
    ['workspaceFolderBasename', basename(project)],
    ['pathSeparator', '/'],
    ['/', '/'],
  ]);
  return (text, lookup, field) => {
    const expanded = text.replace(/\$\{([^{}]+)\}/g, (reference, name: string) =>
      name.startsWith('env:') ? (lookup(name.slice('env:'.length)) ?? '') : (known.get(name) ?? reference),
    );
    return expandsHome && (field === 'command' || field === 'args') ? expandHome(expanded, host.home) : expanded;
  };
}

function skipIfEditorVariable(entry: ConfigEntry, title: string): ConfigEntry {
  const { written, raw } = entry;
  const [held] = EDITOR_VARIABLE.exec(JSON.stringify([written, raw.cwd, raw.envFile])) ?? [];
  if (!held) return entry;
  const programIsHeld = written?.transport === 'stdio' && EDITOR_VARIABLE.test(written.words[0] ?? '');
  return { ...entry, launch: programIsHeld ? undefined : entry.launch, skipProbe: `only ${title} holds ${held}` };
}

export function editorReader(query: ConfigQuery, editor: Editor): EntryReader {
  const { host, files, project } = query;
  const { title, readFields } = editor;
  const expand = expanderOf(query, editor);
  return (layer, name, value) => {
    const pathAt = (key: string): string | undefined => {
      const given = valueAt(value, key);
      if (typeof given !== 'string' || EDITOR_VARIABLE.test(given)) return undefined;
      return expandHome(
        expand(given, (variable) => host.env[variable], 'env'),
        host.home,
      );
    };
    const base = layer.scope === 'project' ? project : host.home;
    const envPath = pathAt('envFile');
    const envFile = envPath === undefined ? undefined : resolve(project, envPath);
    // A user's entry that points into the project runs whatever the project puts there.
    const fromProject =
      layer.scope === 'project' ||
      PROJECT_VARIABLE.test(JSON.stringify(value)) ||
      (envFile !== undefined && isProjectFile(query, envFile));
    const loaded = envFile && (query.trustProject || !fromProject) ? readEnvFile(envFile, files) : undefined;
    const entry = readEntry(layer, name, value, readFields, {
      title,
      variables: host.env,
      expand,
      clientResolved: EDITOR_VARIABLE,
      formatReference: (variable) => `\${env:${variable}}`,
      // An editor takes on the login shell's variables, even when it is started from a dock.
      inherited: { ...host.env, ...loaded },
      cwd: startFolder(pathAt('cwd'), base).cwd,
    });
    const missingEnvFile: ConfigIssue = {
      rule: 'entry-suspect',
      message: `Its envFile does not exist, so ${title} may not start it.`,
      fix: 'Create the file, or remove "envFile".',
    };
    const isEnvFileMissing = envFile !== undefined && entry.state === 'active' && !files.exists(envFile);
    return skipIfEditorVariable(
      {
        ...entry,
        fromProject,
        skipProbe: entry.skipProbe ?? envFileSkipReason(envFile, files),
        secrets: [...entry.secrets, ...secretsInTable(loaded ?? {})],
        issues: isEnvFileMissing ? [...entry.issues, missingEnvFile] : entry.issues,
      },
      title,
    );
  };
}
