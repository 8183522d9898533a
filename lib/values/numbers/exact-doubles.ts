// Adds doubles without rounding, as whole numbers times a power of two, and rounds the total once.

interface Binary {
  readonly mantissa: bigint;
  readonly exponent: number;
}

const bits = new DataView(new ArrayBuffer(8));
/** A double has 53 bits. With a few more, the last of which stands for all that follow, `Number` rounds correctly. */
const KEPT_BITS = 64;

/** Reads a double, or a total as `write` gave it. */
function read(text: string): Binary {
  const [mantissa = '', exponent] = text.split('p');
  if (exponent !== undefined) return { mantissa: BigInt(mantissa), exponent: Number(exponent) };
  bits.setFloat64(0, Number(text));
  const word = bits.getBigUint64(0);
  const biased = Number(word >> 52n) & 0x7ff;
  const size = BigInt.asUintN(52, word) | (biased > 0 ? 1n << 52n : 0n);
  // Zero's own exponent would only make the total long.
  return { mantissa: word >> 63n ? -size : size, exponent: size === 0n ? 0 : Math.max(biased, 1) - 1075 };
}

function add(a: Binary, b: Binary): Binary {
  if (a.exponent > b.exponent) return add(b, a);
  return { mantissa: a.mantissa + (b.mantissa << BigInt(b.exponent - a.exponent)), exponent: a.exponent };
}

const write = ({ mantissa, exponent }: Binary): string => `${mantissa}p${exponent}`;

/** The double that is nearest to a total. */
export function roundedTotal(text: string): number {
  const { mantissa, exponent } = read(text);
  const size = mantissa < 0n ? -mantissa : mantissa;
  const dropped = Math.max(0, size.toString(2).length - KEPT_BITS);
  const kept = (size >> BigInt(dropped)) | (BigInt.asUintN(dropped, size) === 0n ? 0n : 1n);
  const power = exponent + dropped;
  // In two steps, since the power alone may be out of range.
  const total = Number(kept) * 2 ** Math.trunc(power / 2) * 2 ** (power - Math.trunc(power / 2));
  return mantissa < 0n ? -total : total;
}

export const EXACT_DOUBLES = { read, add, write };
