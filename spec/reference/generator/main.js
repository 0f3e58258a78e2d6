// Rewrites spec/vectors/: `node spec/reference/generator/main.js`.
import { writeFileSync } from 'node:fs';
import { vectorFiles } from './files.js';

for (const [name, text] of vectorFiles()) {
  writeFileSync(new URL(`../../vectors/${name}`, import.meta.url), text);
}
