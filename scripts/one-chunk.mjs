// esbuild makes a chunk for each set of dynamic imports that share a file. Some forty of those each use a different part
// of the monitor, which would cut it into as many chunks, and Node takes most of a millisecond to find and read each.
import { dirname } from 'node:path';

const NAMESPACE = 'one-chunk';

/**
 * Keeps `files` and all that they import together, by making the target of every dynamic import depend on them.
 * Only the target's named exports are passed on.
 */
export function oneChunk(files) {
  const imports = files.map((file) => `import ${JSON.stringify(file)};`).join('');
  return {
    name: NAMESPACE,
    setup(build) {
      build.onResolve({ filter: /^[^:]+$/ }, async ({ kind, path, resolveDir }) => {
        if (kind !== 'dynamic-import') return undefined;
        const target = await build.resolve(path, { kind: 'import-statement', resolveDir });
        return target.namespace === 'file' ? { path: target.path, namespace: NAMESPACE } : undefined;
      });
      build.onLoad({ filter: /.*/, namespace: NAMESPACE }, ({ path }) => ({
        contents: `${imports} export * from ${JSON.stringify(path)};`,
        resolveDir: dirname(path),
      }));
    },
  };
}
