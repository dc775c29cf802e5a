// Yoga, Ink's layout engine, reads its inlined WebAssembly through `fetch` when there is one, and that first call
// loads Node's whole HTTP client: a sixth of the time to the first frame. In the bundle Yoga starts in the same tick
// as this module, so no other code sees the gap.
const descriptor = Object.getOwnPropertyDescriptor(globalThis, 'fetch');
if (descriptor) {
  Reflect.deleteProperty(globalThis, 'fetch');
  queueMicrotask(() => Object.defineProperty(globalThis, 'fetch', descriptor));
}
