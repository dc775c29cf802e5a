// The source rules that follow calls from file to file: `SystemExit` in a thread, and a plain `except` round the SDK.
import type { SourceIssue } from '../../model/observations.js';
import { type FunctionFacts, SOFT_EXIT } from './python-calls.js';
import type { PythonImport } from './python-imports.js';
import type { InspectedPython } from './python-rules.js';

/** `filesOf` gives the project's files that one of its imports runs. */
export type InspectedFile = InspectedPython & {
  readonly file: string;
  readonly filesOf: (imported: PythonImport) => string[];
};

const IN_THREAD =
  'Remove the exit, and have the wrapper restart the server between calls. For a memory limit: mcptether wrap --name NAME --max-rss 250M -- COMMAND.';

/** The functions that these calls lead to, directly or not, each with its file. */
function reachedFrom(
  start: InspectedFile,
  calls: readonly string[],
  files: ReadonlyMap<string, InspectedFile>,
): Map<FunctionFacts, InspectedFile> {
  const reached = new Map<FunctionFacts, InspectedFile>();
  const follow = (caller: InspectedFile, callee: string): void => {
    const imported = caller.imports.find(({ alias }) => callee === alias || callee.startsWith(`${alias}.`));
    const name = (imported?.alias === callee && imported.name) || callee.split('.').at(-1);
    const holders = imported ? caller.filesOf(imported).flatMap((file) => files.get(file) ?? []) : [caller];
    for (const holder of holders)
      for (const each of holder.functions) if (each.name === name) reached.set(each, holder);
  };
  for (const callee of calls) follow(start, callee);
  // A method of some other object may share its name with any function.
  for (const [each, holder] of reached)
    for (const callee of each.calls)
      if (/^(?:self\.)?\w+$/.test(callee) || holder.imports.some(({ alias }) => callee.startsWith(`${alias}.`)))
        follow(holder, callee);
  return reached;
}

export function projectIssues(inspected: readonly InspectedFile[]): SourceIssue[] {
  const files = new Map(inspected.map((each) => [each.file, each]));
  const usesSdk = inspected.some(({ imports }) => imports.some(({ module }) => /^(?:fast)?mcp(?:\.|$)/.test(module)));
  const issues = new Map<string, SourceIssue>();
  const add = (issue: SourceIssue): void => void issues.set(`${issue.rule} ${issue.file}:${issue.line}`, issue);
  const addExit = (file: string, line: number): void =>
    add({
      rule: 'hard-exit',
      file,
      line,
      detail: 'SystemExit in a thread ends only that thread, and the server lives on',
      fix: IN_THREAD,
    });
  for (const each of inspected) {
    const { file, threadTargets, plainHandlers } = each;
    for (const issue of each.issues) add({ ...issue, file });
    for (const { name, line } of threadTargets) if (SOFT_EXIT.test(name)) addExit(file, line);
    for (const [{ exits }, holder] of reachedFrom(
      each,
      threadTargets.map(({ name }) => name),
      files,
    ))
      for (const line of exits) addExit(holder.file, line);
    for (const { line, calls, runsServer } of usesSdk ? plainHandlers : []) {
      if (!runsServer && ![...reachedFrom(each, calls, files).keys()].some((called) => called.runsServer)) continue;
      const detail = "a plain except misses the disconnect, which the SDK's run() raises inside an ExceptionGroup";
      add({ rule: 'unhandled-disconnect', file, line, detail });
    }
  }
  const order = [...files.keys()];
  return [...issues.values()].sort((a, b) => order.indexOf(a.file) - order.indexOf(b.file) || a.line - b.line);
}
