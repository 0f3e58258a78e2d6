// Bytes and floats as they cross the exchange.

/** @param {Uint8Array} bytes */
export function toHex(bytes) {
  let hex = '';
  for (const byte of bytes) hex += byte.toString(16).padStart(2, '0');
  return hex;
}

/** @param {string} hex */
export function fromHex(hex) {
  return new Uint8Array(hex.length / 2).map((_, at) =>
    Number.parseInt(hex.slice(2 * at, 2 * at + 2), 16),
  );
}

/** @param {number} value */
export function toBits32(value) {
  const bytes = new Uint8Array(4);
  new DataView(bytes.buffer).setFloat32(0, value);
  return toHex(bytes);
}

/** @param {number} value */
export function toBits64(value) {
  const bytes = new Uint8Array(8);
  new DataView(bytes.buffer).setFloat64(0, value);
  return toHex(bytes);
}

/** @param {string} bits */
export function fromBits64(bits) {
  return new DataView(fromHex(bits).buffer).getFloat64(0);
}
