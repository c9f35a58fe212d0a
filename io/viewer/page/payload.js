// Reads what io/viewer/payload.c writes.

/** The light of a code c is 2^((c - CODE_OF_ONE) / STEPS_PER_OCTAVE). */
export const CODE_OF_ONE = 16384, STEPS_PER_OCTAVE = 128;

export class Payload {
  /** @param {Uint8Array<ArrayBuffer>} data */
  constructor(data) {
    this.data = data;
    this.at = 0;
  }

  /** @param {string} base64 */
  static async unpack(base64) {
    const pieces = [];
    try {
      const text = atob(base64), packed = new Uint8Array(text.length);
      for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
      const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
      const reader = stream.getReader();
      for (let next; !(next = await reader.read()).done; ) pieces.push(next.value);
    } catch (error) {
      if (error instanceof RangeError) throw new Error("it is too large for this device.");
      throw new Error("this file is damaged. Download it again, or ask for a new copy.");
    }
    return new Payload(new Uint8Array(await new Blob(pieces).arrayBuffer()));
  }

  /** @param {number} count */
  bytes(count) {
    return this.data.slice(this.at, (this.at += count));
  }

  line() {
    return new TextDecoder().decode(this.bytes(this.data.indexOf(10, this.at) + 1 - this.at));
  }

  integer() {
    let value = 0;
    for (let weight = 1, byte = 128; byte > 127; weight *= 128) {
      byte = this.data[this.at++];
      value += (byte & 127) * weight;
    }
    return value % 2 ? -(value + 1) / 2 : value / 2;
  }

  /**
   * Reads columns of steps, and returns their running sums times `unit`, row after row.
   * @param {number} columns
   * @param {number} rows
   * @param {number} unit
   */
  table(columns, rows, unit) {
    const values = new Float32Array(columns * rows);
    for (let column = 0; column < columns; column++)
      for (let row = 0, sum = 0; row < rows; row++)
        values[row * columns + column] = (sum += this.integer()) * unit;
    return values;
  }

  /**
   * Returns the codes of red, green and blue.
   * @param {number} count
   */
  light(count) {
    const table = this.table(3, count, 1), codes = new Uint16Array(3 * count);
    for (let i = 0; i < codes.length; i += 3) {
      codes[i] = table[i] + table[i + 1];
      codes[i + 1] = table[i];
      codes[i + 2] = table[i] + table[i + 2];
    }
    return codes;
  }
}
