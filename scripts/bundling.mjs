// The esbuild options that the build and the benchmarks' baselines share.

/** React's devtools are an optional dependency of Ink, and not installed. Marking them external crashes at start. */
const withoutDevtools = {
  name: 'without-devtools',
  setup(build) {
    build.onResolve({ filter: /^(react-devtools-core|\.\/devtools\.js)$/ }, ({ path }) => ({
      path,
      namespace: 'none',
    }));
    build.onLoad({ filter: /.*/, namespace: 'none' }, () => ({ contents: 'export default {};' }));
  },
};

export const bundling = {
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20',
  jsx: 'automatic',
  minify: true,
  legalComments: 'none',
  // jsonc-parser's CommonJS build requires its parts at run time, which a bundle cannot follow.
  mainFields: ['module', 'main'],
  define: { 'process.env.NODE_ENV': '"production"' },
  // Bundled CommonJS packages call `require` for Node's own modules, and an ES module has none.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  plugins: [withoutDevtools],
  logLevel: 'warning',
};

/** Each dynamic import becomes a chunk, so a command loads only its own code: `status` never loads Ink or the SDK. */
export const splitting = { splitting: true, chunkNames: 'chunks/[name]-[hash]' };
