// On a mainframe, a number's last digit also carries its sign.

const POSITIVE = '{ABCDEFGHI';
const NEGATIVE = '}JKLMNOPQR';

export const punch = (digits: string, negative: boolean): string =>
  digits.replace(/\d(?=\D*$)/, (digit) => (negative ? NEGATIVE : POSITIVE).charAt(Number(digit)));

/** The text with a plain digit at `at`, and the sign that was there. */
export function unpunch(text: string, at: number): { text: string; negative: boolean } {
  const found = at < 0 ? -1 : (POSITIVE + NEGATIVE).indexOf(text[at] as string);
  if (found < 0) return { text, negative: false };
  return { text: text.slice(0, at) + (found % 10) + text.slice(at + 1), negative: found >= 10 };
}
