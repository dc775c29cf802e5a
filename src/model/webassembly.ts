declare const WebAssembly: { readonly Memory: new (limits: { initial: number }) => object };

/** Throws, with an error that `webAssemblyFailure` explains, if WebAssembly cannot run in this process. */
export function requireWebAssembly(): void {
  // oxlint-disable-next-line no-new -- only whether it throws matters
  new WebAssembly.Memory({ initial: 0 });
}

/**
 * What to tell the user, if this error or a cause of it is that WebAssembly cannot run. Node's HTTP client and the
 * screen's layout engine both need it, and V8 reserves some 10 GB of addresses for each.
 */
export function webAssemblyFailure(error: unknown): string | undefined {
  if (error instanceof RangeError && /WebAssembly.*(?:allocate|out of memory)/i.test(error.message))
    return 'there is too little address space for WebAssembly, which HTTP and the screen need. Lift `ulimit -v`, or set NODE_OPTIONS=--disable-wasm-trap-handler (Node 20.15 or later).';
  if (error instanceof ReferenceError && error.message.includes('WebAssembly'))
    return 'this Node has no WebAssembly, which HTTP and the screen need. Run it without --jitless.';
  return error instanceof Error && error.cause ? webAssemblyFailure(error.cause) : undefined;
}
