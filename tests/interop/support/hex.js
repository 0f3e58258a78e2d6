/** Spaces may separate the fields. */
export const fromHex = (hex) => new Uint8Array(Buffer.from(hex.replaceAll(' ', ''), 'hex'));

/** Passes on the null of an encoder that declines. */
export const toHex = (bytes) => bytes && Buffer.from(bytes).toString('hex');
