// tools/viewer/bundle supplies this. It is empty in a build that has no wasm.
declare module 'wasm-bytes' {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}
