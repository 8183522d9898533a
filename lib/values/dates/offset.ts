import { MINUTE } from './calendar';

/** `+01`, `+0100` or `+01:00`, for a `form` of 1, 2 or 3. */
export function offsetText(offset: number, form: number): string {
  const minutes = Math.trunc(Math.abs(offset) / MINUTE);
  const [hh, mm] = [Math.trunc(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, '0'));
  return `${offset < 0 ? '-' : '+'}${hh}${form === 3 ? ':' : ''}${form > 1 ? mm : ''}`;
}

/** Not a number if the hours or minutes are impossible. */
export function offsetOf(sign = '+', hours = '0', minutes = '0'): number {
  if (Number(hours) > 23 || Number(minutes) > 59) return Number.NaN;
  return (sign === '-' ? -MINUTE : MINUTE) * (Number(hours) * 60 + Number(minutes));
}
