import { build } from 'esbuild';

/** The JSON Schema of the settings files, from the zod schema that checks them. */
export async function settingsJsonSchema(root) {
  const contents = `import { toJSONSchema } from 'zod';
    import { settingsSchema } from './src/files/settings/schema.ts';
    export default toJSONSchema(settingsSchema, { target: 'draft-7' });`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    format: 'esm',
    write: false,
  });
  const { default: schema } = await import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
  );
  return `${JSON.stringify(schema, null, 2)}\n`;
}
