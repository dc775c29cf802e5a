// A client's config files as layers, highest precedence first, and the ways in which clients combine them.
import type { Document, KeyPath, Quirk } from '../../files/document.js';
import { syntaxIssue } from '../../files/syntax-issue.js';
import { MEBIBYTE, readTextFile } from '../../files/text-file.js';
import type { ConfigEntry, FileIssue } from '../../model/config-entry.js';
import { groupBy } from '../../model/group-by.js';
import { mergeTables } from '../../model/merge-tables.js';
import { isRecord, type UnknownRecord, valueAt } from '../../model/record.js';
import type { ResolvedConfig } from '../adapter.js';
import { isDropped, serversOf, type ServerTable, tableIssues } from './config-file.js';
import { entryKey } from './same-file.js';

/** One table of servers, with what applies to all of its entries. */
export type Layer = ServerTable & {
  readonly issue?: FileIssue;
  /** Set for a file that lies inside the project although its scope is not `project`. */
  readonly fromProject?: boolean;
  readonly locked?: string;
  /** The client does not load the file until its folder is trusted. */
  readonly untrusted?: boolean;
};

/** Reads one value as an entry of a layer. */
export type EntryReader = (layer: Layer, name: string, value: unknown) => ConfigEntry;

/** Which irregularities in a config file a client tolerates. */
export type FileSyntax = {
  readonly title: string;
  readonly accepts: readonly Quirk['kind'][];
  /** Quirks that the client may or may not tolerate, with the severity to report. The file's servers stay active. */
  readonly unconfirmed?: Partial<Record<Quirk['kind'], 'warning' | 'info'>>;
  /** A sentence on what the client does with a file that it refuses. */
  readonly consequence: string;
  /** The client refuses a file that is not UTF-8. Other clients load it and garble the non-ASCII characters. */
  readonly onlyUtf8?: boolean;
};

/** For a client that is known to read JSON, and no more. */
export function unconfirmedSyntax(title: string): FileSyntax {
  return {
    title,
    accepts: ['empty'],
    unconfirmed: { comment: 'info', 'trailing-comma': 'warning', bom: 'info', 'utf-16': 'warning' },
    consequence: `${title} drops this whole file.`,
  };
}

export const MANAGED = 'it is managed by an administrator';
export const UNTRUSTED = 'this folder is not trusted yet';

function encodingIssue({ file, exists, value }: Document, path: KeyPath, syntax: FileSyntax): FileIssue | undefined {
  const matters = syntax.onlyUtf8 || /[\u0080-\u00ff]/.test(JSON.stringify(valueAt(value, ...path) ?? ''));
  const read = exists && matters ? readTextFile(file, MEBIBYTE) : undefined;
  if (read?.kind !== 'text' || read.encoding !== 'latin1') return undefined;
  return {
    rule: 'config-unreadable',
    severity: syntax.onlyUtf8 ? undefined : 'warning',
    file,
    message: `it is not saved as UTF-8. ${syntax.onlyUtf8 ? syntax.consequence : `${syntax.title} garbles its accented letters.`}`,
    fix: 'Save it as UTF-8.',
  };
}

/** Adds the file's syntax issue, if any. The layer is `rejected` only if the client is known to refuse the file. */
export function checkLayer(layer: Layer, syntax: FileSyntax): Layer {
  const { document, path } = layer;
  const { title, accepts, unconfirmed: doubts = {}, consequence } = syntax;
  const unconfirmedKinds = document.quirks.filter(({ kind }) => doubts[kind]).map(({ kind }) => kind);
  const table = valueAt(document.value, ...path);
  const notATable: FileIssue | undefined =
    table === undefined || table === null || isRecord(table)
      ? undefined
      : {
          rule: 'config-unreadable',
          file: document.file,
          line: document.lineOf(path),
          message: `"${path.join('.')}" is not a table of servers by name. ${title} finds no server in it.`,
          fix: 'Give each server a name as its key.',
        };
  const unconfirmedIssue = syntaxIssue(document, accepts, `${title} may not read this file.`);
  const issue =
    syntaxIssue(document, [...accepts, ...unconfirmedKinds], consequence) ??
    notATable ??
    encodingIssue(document, path, syntax) ??
    (unconfirmedIssue && {
      ...unconfirmedIssue,
      severity: unconfirmedKinds.some((kind) => doubts[kind] === 'warning') ? 'warning' : 'info',
    });
  const rejected = isDropped(document, issue);
  // The client has not opened an untrusted file, so nothing is lost yet.
  return { ...layer, rejected, issue: issue && layer.untrusted ? { ...issue, severity: 'info' } : issue };
}

/**
 * Removes layers that are the same table of the same file, keeping the position of the first that the client loads. A
 * file that is both the user's and the project's, through a link or in a project at `~`, counts as the user's.
 */
export function distinctLayers<T extends Layer>(layers: readonly T[]): T[] {
  const groups = groupBy(layers, ({ document, path }) => entryKey({ file: document.file, path }));
  const chosen = new Map<T | undefined, T | undefined>();
  for (const same of groups.values()) {
    const owner = same.find(({ scope }) => scope !== 'project') ?? same[0];
    chosen.set(same.find(({ untrusted, rejected }) => !untrusted && !rejected) ?? owner, owner);
  }
  return layers.flatMap((layer) => chosen.get(layer) ?? []);
}

/** Reads an entry, and applies its layer's `locked`, `fromProject` and `untrusted`. */
export function readLayerEntry(layer: Layer, name: string, value: unknown, read: EntryReader): ConfigEntry {
  const found = read(layer, name, value);
  const entry = {
    ...found,
    locked: layer.locked ?? found.locked,
    fromProject: found.fromProject || layer.fromProject === true,
  };
  return layer.untrusted ? { ...entry, state: 'unapproved', reason: UNTRUSTED, issues: [] } : entry;
}

export function entriesOf(layers: readonly Layer[], read: EntryReader): ConfigEntry[] {
  return layers.flatMap((layer) => serversOf(layer).map(([name, value]) => readLayerEntry(layer, name, value, read)));
}

type MergedLayers = {
  readonly entries: readonly ConfigEntry[];
  /** The fields that the client ends up with, for each name. */
  readonly mergedFields: ReadonlyMap<string, UnknownRecord>;
};

/**
 * For a client that merges entries of the same name field by field. Each entry is read with the fields of the lower
 * layers merged in, so the highest one holds the complete launch.
 */
export function mergeLayers(
  layers: readonly Layer[],
  read: EntryReader,
  combine: (lower: UnknownRecord, upper: UnknownRecord, layer: Layer) => UnknownRecord = mergeTables,
): MergedLayers {
  const mergedFields = new Map<string, UnknownRecord>();
  const tops = new Map<string, ConfigEntry>();
  const covered = new Map<ConfigEntry, ConfigEntry>();
  const entries = layers.toReversed().map((layer) =>
    serversOf(layer).map(([name, value]) => {
      const lower = tops.get(name);
      const combined = isRecord(value) ? combine(mergedFields.get(name) ?? {}, value, layer) : undefined;
      const found = readLayerEntry(layer, name, combined ?? value, read);
      const entry = {
        ...found,
        raw: isRecord(value) ? value : {},
        fromProject: found.fromProject || lower?.fromProject === true,
      };
      if (layer.untrusted || layer.rejected) return entry;
      if (lower) covered.set(lower, entry);
      tops.set(name, entry);
      mergedFields.set(name, combined ?? {});
      return entry;
    }),
  );
  return {
    mergedFields,
    entries: entries
      .toReversed()
      .flat()
      .map((entry): ConfigEntry => {
        const upper = covered.get(entry);
        if (!upper) return entry;
        const reason = `the ${upper.scope} entry is laid over it`;
        return { ...entry, state: 'shadowed', merged: true, reason, issues: [] };
      }),
  };
}

/** Disables an active entry if a reason is given. */
export function disableIf(entry: ConfigEntry, reason: string | undefined | false): ConfigEntry {
  return reason && entry.state === 'active' ? { ...entry, state: 'disabled', reason, issues: [] } : entry;
}

/** Holds an active entry back until the user approves it, if a reason is given. */
export function awaitApprovalIf(entry: ConfigEntry, reason: string | false): ConfigEntry {
  return reason && entry.state === 'active' ? { ...entry, state: 'unapproved', reason } : entry;
}

/** For a client that does not start at all while one file or entry is malformed. */
export function invalidateAll(entries: readonly ConfigEntry[], title: string): ConfigEntry[] {
  const reason = `${title} cannot load its configuration`;
  return entries.map((entry) =>
    entry.state === 'active' ? { ...entry, state: 'invalid', reason, issues: [] } : entry,
  );
}

export function isRefused({ rejected, untrusted }: Layer): boolean {
  return rejected === true && !untrusted;
}

/** The layers' file issues and file names. A file that does not exist is listed only if it is in `usual`. */
export function issuesAndSources(
  layers: readonly Layer[],
  usual: readonly string[],
): Pick<ResolvedConfig, 'issues' | 'sources'> {
  const named = layers.filter(({ document }) => document.exists || usual.includes(document.file));
  return {
    issues: layers.flatMap((layer) => [...(layer.issue ? [layer.issue] : []), ...tableIssues(layer)]),
    sources: [...new Set(named.map(({ document }) => document.file))],
  };
}

/** The whole contents of the layers' files, deep-merged in order of precedence. */
export function mergedSettings(layers: readonly Layer[]): UnknownRecord {
  return layers.reduceRight(
    (combined, { document: { value } }) => (isRecord(value) ? mergeTables(combined, value) : combined),
    {},
  );
}
