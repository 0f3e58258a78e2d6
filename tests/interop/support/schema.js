// The protocol's own JSON Schema, where ../shared has it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import Ajv from 'ajv/dist/2020.js';

const file = new URL('../../../../shared/vectors/upstream/protocol.schema.json', import.meta.url);

/** For a test's `skip` option. */
export const withoutSchema = !existsSync(file) && '../shared/vectors is absent';

const validate = withoutSchema
  ? null
  : new Ajv({ strict: false }).compile(JSON.parse(readFileSync(file, 'utf8')));

/** Throws unless this text frame is JSON and, if there is a schema, one of its frames. */
export function checkFrame(text) {
  const frame = JSON.parse(text);
  if (validate) assert.ok(validate(frame), `not in the protocol's schema: ${text.slice(0, 300)}`);
}
