import { describe, expect, test } from 'vitest';
import { planText } from '../../lib/values/convert/conversion';
import { addDecimals, compareDecimals, decimalText, parseDecimal } from '../../lib/values/numbers/decimal';
import { bad, column, convertAll, read, rewrite } from './columns';

const integer = { type: 'integer' };
const number = { type: 'number' };
const decimal = { type: 'decimal' };

describe('reading', () => {
  test.each([
    ['+007', integer, '7'],
    ['12.0', integer, '12'],
    ['-0', integer, '0'],
    ['1e3', integer, '1000'],
    ['-9223372036854775808', integer, '-9223372036854775808'],
    [' 0012.50\t', decimal, '12.50'],
    ['-.5', decimal, '-0.5'],
    ['-0.00', decimal, '0.00'],
    ['1.50E-3', decimal, '0.00150'],
    ['1.50', number, '1.5'],
    ['0.0000001', number, '1e-7'],
    ['-0.0', number, '-0'],
    ['  ', number, null],
    ['12,5', { ...decimal, decimal: ',' }, '12.5'],
    ['1.234,5', { ...decimal, group: '.' }, '1234.5'],
    ['1.234,50', { ...decimal, decimal: ',', format: '#,##0.00' }, '1234.50'],
    ['1\u202f234,5', { ...decimal, decimal: ',', group: ' ' }, '1234.5'],
    ['(5.00)', { ...decimal, format: ['0.00%', '0.00;(0.00)'] }, '-5.00'],
    ['800%', { ...decimal, format: '0%' }, '8'],
    ['00056789', { ...decimal, impliedDecimals: 2 }, '567.89'],
    ['5-', { ...decimal, impliedDecimals: 2, format: '0;0-' }, '-0.05'],
    ['12.9 kg', { ...integer, lenient: true }, '12'],
    ['1,234.5', { ...decimal, lenient: true }, '1234.5'],
    ['25.000', { ...integer, decimal: '.' }, '25'],
    ['25.000', { ...integer, group: '.' }, '25000'],
    ['25.000', { ...integer, format: '0.000' }, '25'],
    ['1234.000', integer, '1234'],
    ['025.000', integer, '25'],
    ['0.000', integer, '0'],
    ['4.00638E+12', { ...integer, decimal: '.' }, '4006380000000'],
    ['12.50-', { ...decimal, sign: 'trailing' }, '-12.50'],
    ['3.00+', { ...decimal, sign: 'trailing' }, '3.00'],
    ['$1,200.00-', { ...decimal, sign: 'trailing', format: '¤#,##0.00' }, '-1200.00'],
    ['0012E', { ...decimal, sign: 'overpunch', impliedDecimals: 2 }, '1.25'],
    ['0003}', { ...decimal, sign: 'overpunch', impliedDecimals: 2 }, '-0.30'],
    ['0041R ', { ...integer, sign: 'overpunch' }, '-419'],
    ['0419', { ...integer, sign: 'overpunch' }, '419'],
    ['12,34,567', { ...integer, format: '#,##,##0' }, '1234567'],
    ['1,234,567', { ...integer, format: '#,##,##0' }, '1234567'],
  ])('%j with %j is %j', (text, options, value) => {
    expect(read(text, options)).toBe(value);
  });

  test.each([
    ['12.9', integer, 'type: decimal'],
    ['9223372036854775808', integer, '64 bits'],
    ['9223372036854775808', { ...integer, lenient: true }, '64 bits'],
    ['1e400', number, 'range of a double'],
    ['1e-400', number, 'range of a double'],
    ['1e999999999', decimal, 'limit'],
    ['NaN', number, 'nullIf'],
    ['12,50', { ...decimal, format: '#,##0.00' }, "out of place; set decimal: ','"],
    ['1234,567.00', { ...decimal, format: '#,##0.00' }, 'out of place'],
    ['1,234', decimal, "set decimal: ',', or group: ','"],
    ['1.234,50', decimal, "group: '.'"],
    ['12 kg', decimal, 'give a format'],
    ['25.000', integer, "set group: '.' if it does, and decimal: '.' if not"],
    [' -1.000', integer, 'group'],
    ['25.500', integer, "set group: '.' if it does, and type: decimal if not"],
    ['4.00638E+12', integer, 'spreadsheet'],
    ['12.50-', decimal, 'set sign: trailing'],
    ['1.234,50-', decimal, "group: '.' and sign: trailing"],
    ['0041R', integer, 'set sign: overpunch'],
    ['-5', { ...integer, sign: 'trailing' }, 'set sign: leading'],
    ['-5', { ...integer, sign: 'overpunch' }, 'set sign: leading'],
    ['1A5', { ...integer, sign: 'overpunch', lenient: true }, 'text follows'],
    ['1,23,4567', { ...integer, format: '#,##,##0' }, 'out of place'],
    ['123,45,678', { ...integer, format: '#,##,##0' }, 'out of place'],
    ['12,34,567', { ...integer, format: '#,##0' }, 'out of place'],
    ['567.89', { ...decimal, impliedDecimals: 2 }, 'impliedDecimals'],
    ['1234', { ...integer, impliedDecimals: 2 }, 'fraction'],
  ])('%j with %j is a bad row that says %j', (text, options, advice) => {
    expect(read(text, options)).toEqual(bad(text, advice));
  });

  test('a million digits are refused', () => {
    expect(read('1'.repeat(1e6), decimal)).toEqual(bad('limit of 10000 digits'));
  });
});

describe('writing', () => {
  test.each([
    ['half_even', '2 -2 4 0'],
    ['half_up', '3 -3 4 0'],
    ['half_down', '2 -2 3 0'],
    ['up', '3 -3 4 1'],
    ['down', '2 -2 3 0'],
    ['ceiling', '3 -2 4 1'],
    ['floor', '2 -3 3 0'],
  ])('%s rounds 2.5 -2.5 3.5 0.001 to %s', (rounding, expected) => {
    for (const type of [number, decimal]) {
      for (const entry of [{ format: '0' }, integer]) {
        const rounded = ['2.5', '-2.5', '3.5', '0.001'].map((text) => rewrite(text, type, { ...entry, rounding }));
        expect(rounded.join(' ')).toBe(expected);
      }
    }
  });

  test.each([
    ['2.675', number, { format: '0.00', rounding: 'half_up' }, '2.67'],
    ['2.675', decimal, { format: '0.00', rounding: 'half_up' }, '2.68'],
    ['0.1', number, { format: '0.0', rounding: 'up' }, '0.1'],
    ['999.995', decimal, { format: '#,##0.00' }, '1,000.00'],
    ['1e21', number, { format: '#,##0' }, '1,000,000,000,000,000,000,000'],
    ['0.00012345', decimal, { format: '##0.0#E00' }, '123.45E-06'],
    ['99960', integer, { format: '00.0E0' }, '10.0E4'],
    ['5', integer, { format: '¤¤ 0.', currency: '€' }, 'EUR 5.'],
    ['1234567.50', decimal, { decimal: ',', group: '.' }, '1.234.567,50'],
    ['1.5e-7', number, { decimal: ',' }, '1,5e-7'],
    ['567.890', decimal, { impliedDecimals: 2 }, '56789'],
    ['-12.50', decimal, { sign: 'trailing' }, '12.50-'],
    ['-12', decimal, { sign: 'overpunch', format: '#.' }, '1K'],
    ['-12.50', decimal, { sign: 'trailing', format: '0.0;(0.0)' }, '(12.5)'],
    ['-12.50', decimal, { sign: 'overpunch', impliedDecimals: 2, format: '000000' }, '00125}'],
    ['3.21', decimal, { sign: 'overpunch', format: "0.00' EUR'" }, '3.2A EUR'],
    ['567.895', decimal, { impliedDecimals: 2, format: '00000000' }, '00056790'],
    ['5.1', decimal, { impliedDecimals: 2, format: '0000.00' }, '000510'],
    ['56789', { ...decimal, impliedDecimals: 2 }, {}, '56789'],
    ['56789', { ...decimal, impliedDecimals: 2 }, { format: '0.00' }, '567.89'],
    ['56789', { ...decimal, impliedDecimals: 2 }, { impliedDecimals: 0 }, '567.89'],
    ['1.234,5', { ...decimal, decimal: ',', group: '.' }, { decimal: '.' }, '1234.5'],
    ['1.5', { ...decimal, format: '0.00' }, {}, '1.50'],
    ['7.4%', { ...number, format: '0.0%' }, {}, '7.4%'],
    ['1.239', { ...decimal, format: '0.00' }, { format: '0.0' }, '1.2'],
  ])('%j read with %j and given %j is %j', (text, reading, writing, expected) => {
    expect(rewrite(text, reading, writing)).toBe(expected);
  });

  test.each([
    ['1.239', { ...decimal, format: '0.00' }, {}, 'the mask it was read with'],
    ['12345', { ...integer, format: '0.0E0' }, {}, 'the mask it was read with'],
    ['1.239', decimal, { impliedDecimals: 2 }, 'impliedDecimals'],
    ['1.239', decimal, { format: '0.00', rounding: 'unnecessary' }, 'unnecessary'],
  ])('%j read with %j and given %j is a bad row', (text, reading, writing, cause) => {
    expect(rewrite(text, reading, writing)).toEqual(bad(text, cause));
  });

  test.each([
    ['3.14159', number, { digits: 5, decimals: 2 }, '003.14'],
    ['-42', integer, { digits: 5 }, '-00042'],
    ['123456', integer, { digits: 3 }, '123456'],
    ['12.50', decimal, { digits: 6 }, '0012.50'],
    ['2.5', decimal, { decimals: 0 }, '2'],
    ['1.239', { ...decimal, impliedDecimals: 2 }, { digits: 6, decimals: 2 }, '000124'],
    ['7', { ...integer, format: '00' }, { digits: 5, decimals: 1 }, '07'],
  ])('%j with %j in the shape %j is %j', (value, options, shape, expected) => {
    expect(convertAll([planText(column(options), shape)], [value], 'string')).toEqual([expected]);
  });
});

test('totals are exact, and keep the largest scale', () => {
  const total = (...texts) => decimalText(texts.map(parseDecimal).reduce(addDecimals));
  expect(total('0.10', '0.2')).toBe('0.30');
  expect(total('1e+21', '-1e-7')).toBe('999999999999999999999.9999999');
  expect(total('-0.05', '0.01')).toBe('-0.04');
  expect(['1.5', '1.49', '2'].map((text) => compareDecimals(parseDecimal(text), parseDecimal('1.50')))).toEqual([
    0, -1, 1,
  ]);
});
