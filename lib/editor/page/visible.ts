// Unicode has a picture for each control character. A text box would drop a line break, and hide a tab.
const PICTURES = 0x2400;

export const visible = (text: string): string =>
  text.replace(/[^ -\u{10ffff}]/gu, (control) => String.fromCharCode(PICTURES + control.charCodeAt(0)));

export const fromVisible = (text: string): string =>
  text.replace(/[\u2400-\u241f]/g, (picture) => String.fromCharCode(picture.charCodeAt(0) - PICTURES));

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

const MAX_CHARACTERS = 2000;

/** They show as nothing, or turn the text after them around. The joiners are left, since words are spelled with them. */
const UNSEEN = /(?![\u200c\u200d])[\p{Cc}\p{Cf}]/gu;

const escaped = (one: string) => `\\u${one.codePointAt(0)?.toString(16).padStart(4, '0')}`;

/** For reading only. Few fonts have the pictures, so the commonest controls become arrows and the others escapes. */
export function shortened(text: string): string {
  const start = text.length > MAX_CHARACTERS ? `${text.slice(0, MAX_CHARACTERS)}…` : text;
  return start.replace(/\r?\n/g, '↵').replaceAll('\t', '⇥').replace(UNSEEN, escaped);
}
