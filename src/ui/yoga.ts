// Stands in for `yoga-layout`, Ink's layout engine, in the bundle. The package loads its WebAssembly with a top-level
// await, which the bundle's form does not allow. Await `prepareYoga` before importing Ink.
import { loadYoga } from 'yoga-layout/load';

const yoga = {};
export default yoga;

export async function prepareYoga(): Promise<void> {
  // It reads its inlined WebAssembly through `fetch` when there is one, which loads Node's whole HTTP client.
  const fetch = Object.getOwnPropertyDescriptor(globalThis, 'fetch');
  Reflect.deleteProperty(globalThis, 'fetch');
  const loading = loadYoga();
  if (fetch) Object.defineProperty(globalThis, 'fetch', fetch);
  Object.assign(yoga, await loading);
}
