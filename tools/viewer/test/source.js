// Imports a module of the viewer's source into Node, for logic that needs no browser.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export async function importSource(path) {
  const entryPoints = [fileURLToPath(new URL(`../src/${path}`, import.meta.url))];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: 'esm', write: false });
  return import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`);
}
