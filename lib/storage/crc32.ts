// The CRC-32 of two pieces joined, from the CRC of each, like zlib's crc32_combine, which Node does not expose.
// As polynomials, it is first * x^(bits in the second piece) + second.

/** CRC-32 stores polynomials reversed: bit 31 is the constant term. */
const POLYNOMIAL = 0xedb88320;
const X_TO_THE_EIGHTH = 1 << 23;

function multiply(a: number, b: number): number {
  let product = 0;
  for (let bit = 31, term = b; bit >= 0; bit--) {
    if ((a >>> bit) & 1) product ^= term;
    term = (term >>> 1) ^ (term & 1 ? POLYNOMIAL : 0);
  }
  return product;
}

export function combineCrc32(first: number, second: number, secondBytes: number): number {
  let result = first;
  for (let left = secondBytes, power = X_TO_THE_EIGHTH; left > 0; left = Math.floor(left / 2)) {
    if (left % 2 === 1) result = multiply(result, power);
    power = multiply(power, power);
  }
  return (result ^ second) >>> 0;
}
