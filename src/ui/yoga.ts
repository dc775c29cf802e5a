// Stands in for `yoga-layout`, Ink's layout engine, in the bundle. The package loads its WebAssembly with a top-level
// await, which the bundle's form does not allow. Await `prepareYoga` before importing Ink.
import { loadYoga } from 'yoga-layout/load';

declare const WebAssembly: { readonly Memory: new (limits: { initial: number }) => object };

const yoga = {};
export default yoga;

export async function prepareYoga(): Promise<void> {
  // Where WebAssembly cannot run, this throws. Yoga's loader would print its own lines about it first.
  // oxlint-disable-next-line no-new -- only whether it throws matters
  new WebAssembly.Memory({ initial: 0 });
  // It reads its inlined WebAssembly through `fetch` when there is one, which loads Node's whole HTTP client.
  const fetch = Object.getOwnPropertyDescriptor(globalThis, 'fetch');
  Reflect.deleteProperty(globalThis, 'fetch');
  const loading = loadYoga();
  if (fetch) Object.defineProperty(globalThis, 'fetch', fetch);
  Object.assign(yoga, await loading);
}
