declare module '*.wasm' {
  const bytes: Uint8Array;
  export default bytes;
}

// Node has WebAssembly, but TypeScript declares it only among a browser's globals.
declare namespace WebAssembly {
  class Module {
    constructor(bytes: Uint8Array);
  }
  class Instance {
    constructor(module: Module);
    readonly exports: unknown;
  }
  interface Memory {
    readonly buffer: ArrayBuffer;
    grow(pages: number): number;
  }
}
