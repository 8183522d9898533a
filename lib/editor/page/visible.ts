// Unicode has a picture for each control character. A text box would drop a line break, and hide a tab.
const PICTURES = 0x2400;

export const visible = (text: string): string =>
  text.replace(/[^ -\u{10ffff}]/gu, (control) => String.fromCharCode(PICTURES + control.charCodeAt(0)));

export const fromVisible = (text: string): string =>
  text.replace(/[\u2400-\u241f]/g, (picture) => String.fromCharCode(picture.charCodeAt(0) - PICTURES));

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

const MOST_CHARACTERS = 2000;

/** For reading only. Few fonts have the pictures, so the commonest controls become arrows. */
export function shortened(text: string): string {
  const start = text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
  return visible(start.replace(/\r?\n/g, '↵').replaceAll('\t', '⇥'));
}
