const LIBRARY = /node_modules|site-packages|dist-packages|\/lib\/python\d|^<|\/go\/src\/runtime\//;
const MAX_LINE_LENGTH = 1000;

/** `file:line` of the innermost frame of a stack trace that is in the server's own code. */
export function errorLocation(stderr: string): string | undefined {
  const lines = stderr.split('\n').filter((line) => line.length <= MAX_LINE_LENGTH);
  const framesOf = (pattern: RegExp): string[] =>
    lines.flatMap((line) => {
      const [, file, number] = pattern.exec(line) ?? [];
      return file === undefined || LIBRARY.test(file) ? [] : `${file}:${number}`;
    });
  // Python prints the innermost frame last, and the others print it first.
  return (
    framesOf(/^[ |]*File "([^"]+)", line (\d+)/).at(-1) ??
    framesOf(/(?:^\s*|\(|at )(?:file:\/\/)?(\/[^:()]+\.\w+):(\d+)/)[0]
  );
}
