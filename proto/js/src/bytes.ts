// Little-endian numbers, varints and base64.

export class Reader {
  private readonly view: DataView;
  private offset = 0;

  /** Reading past the end throws a RangeError. */
  constructor(bytes: Uint8Array) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  get isDone(): boolean {
    return this.offset >= this.view.byteLength;
  }

  u8(): number {
    return this.view.getUint8(this.offset++);
  }

  u16(): number {
    return this.u8() | (this.u8() << 8);
  }

  f64(): number {
    this.offset += 8;
    return this.view.getFloat64(this.offset - 8, true);
  }

  /** A bigint, since a far position has more steps than a double can count. */
  varint(): bigint {
    let value = 0n;
    for (let shift = 0n; shift < 64n; shift += 7n) {
      const byte = this.u8();
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    throw new RangeError('a varint is longer than 64 bits');
  }

  count(): number {
    return Number(this.varint());
  }

  /** Signed exponential-Golomb codes, up to the next whole byte. */
  codes(count: number): bigint[] {
    let pending = 1;
    const bit = () => {
      // A one above the byte's bits marks their end.
      if (pending === 1) pending = this.u8() | 0x100;
      const lowest = pending & 1;
      pending >>= 1;
      return lowest;
    };
    return Array.from({ length: count }, () => {
      let size = 0n;
      while (bit() === 0) if (++size >= 56n) throw new RangeError('a code is longer than 56 bits');
      let zigzag = (1n << size) - 1n;
      for (let place = 0n; place < size; place++) if (bit() === 1) zigzag += 1n << place;
      return (zigzag >> 1n) ^ -(zigzag & 1n);
    });
  }
}

/** The low `size` bytes of a whole number, in two's complement. */
export function integerBytes(value: number, size: 1 | 2 | 4): number[] {
  return Array.from({ length: size }, (_, index) => (value >> (8 * index)) & 0xff);
}

export function varintBytes(value: bigint): number[] {
  return value < 0x80n ? [Number(value)] : [Number(value & 0x7fn) | 0x80, ...varintBytes(value >> 7n)];
}

export const fromBase64 = (text: string): Uint8Array => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
export const toBase64 = (bytes: Uint8Array): string => btoa(String.fromCharCode(...bytes));

/** How far the 16-bit number `a` is ahead of `b`, which is negative if it is behind. */
export const lead = (a: number, b: number): number => ((a - b) << 16) >> 16;
