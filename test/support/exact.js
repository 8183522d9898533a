// A plain model of exact decimals, in BigInt.

export const sign = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const abs = (units) => (units < 0n ? -units : units);

export function read(text) {
  const [whole, fraction = ''] = text.split('.');
  return { units: BigInt(whole + fraction), scale: fraction.length };
}

export function write(units, scale) {
  const digits = String(abs(units)).padStart(scale + 1, '0');
  return (units < 0n ? '-' : '') + (scale ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits);
}

export const unitsAt = (text, scale) => read(text).units * 10n ** BigInt(scale - read(text).scale);

export function roundedDivision(dividend, divisor, mode) {
  const [whole, rest, isNegative] = [dividend / divisor, abs(dividend % divisor), dividend < 0n !== divisor < 0n];
  const half = sign(2n * rest, abs(divisor));
  const goesAway = {
    half_up: half >= 0,
    half_even: half > 0 || (half === 0 && whole % 2n !== 0n),
    floor: isNegative,
    ceiling: !isNegative,
  }[mode];
  return rest > 0n && goesAway ? whole + (isNegative ? -1n : 1n) : whole;
}

/** Rounded half-even at 18 decimals, with no trailing zeros. */
export function quotient(a, b) {
  const scale = Math.max(read(a).scale, read(b).scale);
  return write(roundedDivision(unitsAt(a, scale + 18), unitsAt(b, scale), 'half_even'), 18).replace(/\.?0*$/, '');
}

export function total(texts) {
  const scale = Math.max(...texts.map((text) => read(text).scale));
  return write(
    texts.reduce((sum, text) => sum + unitsAt(text, scale), 0n),
    scale,
  );
}
