// The JavaScript port, for `roomwire conform -- node spec/reference/port/main.js`.
import { createInterface } from 'node:readline';
import { Port } from './port.js';

const port = new Port();
for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(`${JSON.stringify(port.answer(JSON.parse(line)))}\n`);
}
