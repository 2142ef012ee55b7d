// Compiles the package when npm packs it, or installs it from this folder. For a folder, npm does not fetch the
// compiler first.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// npm passes on the settings of the project that is installing this, such as where its node_modules is.
const isSetting = (name) => /^npm_config_(local_prefix|global|dry_run|omit|workspaces?)$/i.test(name);
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isSetting(name)));
// Standard output is left to npm, which names the packed file there.
const run = (command) => execSync(command, { env, stdio: ['ignore', 2, 2] });

if (!existsSync('node_modules/typescript')) run('npm ci --include=dev --ignore-scripts --no-audit --no-fund');
run('node node_modules/typescript/bin/tsc');
if (!existsSync('dist/epicycle.wasm')) {
  console.error('epicycle-client: there is no wasm, so no prediction or terrain. `tools/build-client wasm` makes it.');
}
