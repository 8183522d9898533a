import { describe, expect, it } from 'vitest';
import { FUNCTIONS } from '../../lib/expressions/functions/index';
import { errorOf, outputOf, runJob } from '../support/run-job.js';

const COLUMNS = {
  s: ['Ab'],
  none: [''],
  'Unit price': ['2.50', { type: 'decimal' }],
  n: ['7', { type: 'integer' }],
  zero: ['0', { type: 'integer' }],
  x: ['0.5', { type: 'number' }],
  euros: ['"1.234,50"', { type: 'decimal', format: '#,##0.00', decimal: ',', group: '.' }],
  day: ['09.03.2024', { type: 'date', format: 'dd.MM.yyyy' }],
  berlin: ['2024-03-30T02:30:00', { type: 'date', timeZone: 'Europe/Berlin' }],
  doc: ['"{""a"": 1.10}"', { json: true }],
};

const jobFor = (expression, job) => ({
  files: `${Object.keys(COLUMNS)}\n${Object.values(COLUMNS).map(([text]) => text)}\n`,
  input: { fields: Object.entries(COLUMNS).map(([name, [, options]]) => ({ name, ...options })) },
  steps: [{ compute: [{ name: 'r', expression }] }],
  output: { format: 'jsonl', fields: ['r'] },
  job,
});

/** `cases` maps expressions to their results, as JSON Lines writes them but with no quotes around text. */
const gives = (title, cases, job) =>
  it(title, async () => {
    const compute = Object.keys(cases).map((expression, at) => ({ name: `r${at}`, expression }));
    const output = { format: 'jsonl', fields: compute.map(({ name }) => name) };
    const line = await outputOf({ ...jobFor('', job), steps: [{ compute }], output });
    const [, ...results] = line.slice(0, -2).split(/[{,]"r\d+":/);
    const found = compute.map(({ expression }, at) => [expression, results[at].replace(/^"(.*)"$/, '$1')]);
    expect(Object.fromEntries(found)).toEqual(cases);
  });

const refuses = (title, cases, job) =>
  it.each(Object.entries(cases))(`${title}: %s`, async (expression, message) => {
    expect(await errorOf(jobFor(expression, job))).toMatch(message);
  });

gives(
  'every function gives the result of its example',
  Object.fromEntries([...FUNCTIONS.values()].map(({ example }) => example)),
);

describe('syntax', () => {
  gives('reads names and keywords in any case, with the precedence of SQL', {
    'UPPER(S) || "unit PRICE"': 'AB2.50',
    "'it''s' -- a comment\n || /* another */ '!'": "it's!",
    '1 + 2 * -n % 4': '-1',
    'not n = 7 Or n between 1 and 7 AND true': 'true',
    'n - 2 - 1': '4',
    "'12'::integer + 1": '13',
  });

  refuses('an error points into the expression', {
    'n = "paid"': /text takes single quotes/,
    "'é😀' || nope": /nope.*at character 9: "nope"/,
    'n + uper(s)': /did you mean upper\?.*at character 5/,
    'n +': /expected a value \(at the end\)/,
    "s = 'open": /never closed.*at character 5/,
    'n /* open': /never closed.*at character 3/,
    'left(s)': /left\(text, count\)/,
    '1 + length(n)': /length needs a string.*at character 5/,
    '1 < n < 9': /do not chain/,
    'now()': /dates/,
    'random()': /same result/,
    'sum(n)': /belongs under aggregates/,
    "s LIKE 'a' ESCAPE '!!'": /ESCAPE.*one character/,
  });
});

describe('numbers', () => {
  refuses('nothing is guessed', { 's + 1': /"s" is a string.*type/, 's > 5': /"s" is a string.*type/ });

  gives('are exact, and keep their scale', {
    '"Unit price" + 1.125': '3.625',
    '"Unit price" * 1.10': '2.7500',
    '2 / 3': '0.666666666666666667',
    '5.00 / 2': '2.5',
    '0.1 + 0.2': '0.3',
    '1e-1 + 0.2': '0.30000000000000004',
    'CASE WHEN n > 1 THEN 1.5 ELSE 2.000 END': '1.5',
    'round(-2.5)': '-3',
    'round(1.5, 2)': '1.50',
    'round(-0.004, 2)': '0.00',
    '-9223372036854775808': '-9223372036854775808',
    '9223372036854775808 + 1': '9223372036854775809',
  });

  gives('CAST converts with no mask', {
    "TRY_CAST('12.9' AS integer)": 'null',
    "CAST('1.50' AS decimal)": '1.50',
    'CAST(2.5 AS integer)': '2',
    'CAST(euros AS string)': '1234.50',
    "hour(CAST('2024-03-09T14:05:00' AS date))": '14',
  });
});

describe('bad rows', () => {
  it.each([
    '9223372036854775807 + n',
    '-(-9223372036854775808)',
    '1e308 * n',
    '9007199254740993 * x',
    'n / zero',
    'n % zero',
    'x / zero',
    'CAST(s AS integer)',
    'TRY_CAST(n / zero AS integer)',
    "to_date(s, 'yyyy')",
    "to_decimal(s, '0.00')",
    "lpad(s, 1, '0')",
    'rpad(s, n - 6)',
    "json_value(s, '$.a')",
    "to_ascii('東')",
    "DATE '9999-12-31' + INTERVAL 1 DAY",
    "DATE '0001-01-01' - INTERVAL 1 SECOND",
    'day + INTERVAL 9223372036854775807 MONTH',
  ])('%s is one', async (expression) => {
    const { rejects } = await runJob(jobFor(expression, { onError: 'reject' }));
    expect(rejects).toMatchObject([{ line: 2, column: 'r' }]);
  });

  gives('a branch that is not taken makes none', {
    'CASE WHEN zero = 0 THEN 0 ELSE n / zero END': '0',
    'CASE n WHEN 7 THEN 1 WHEN 1 / 0 THEN 2 END': '1',
    'coalesce(n, 1 / 0)': '7',
    'zero <> 0 AND n / zero > 1': 'false',
    'zero = 0 OR n / zero > 1': 'true',
  });
});

describe('text', () => {
  gives('is not null when it is empty, until it is stored or converted', {
    's || none': 'null',
    'concat(none, s)': 'Ab',
    "coalesce(none, '') || s": 'Ab',
    "trim(' ') = ''": 'true',
    "trim(' ') IS NULL": 'false',
    "trim(' ') IN ('', 'a')": 'true',
    "none IN ('a', 'b')": 'null',
    'n IN (NULL)': 'null',
    'n NOT IN (1, 2)': 'true',
    "trim(' ')": 'null',
    "md5('') IS NULL AND sha256('') IS NULL": 'true',
    "CAST('' AS integer) IS NULL AND CAST('' AS date) IS NULL AND CAST('' AS boolean) IS NULL": 'true',
    "to_date('', 'yyyy') IS NULL AND to_decimal('', '0') IS NULL AND json_value('', '$') IS NULL": 'true',
    "CAST('' AS string) IS NULL": 'false',
    "json_array('', none)": '["",null]',
    "concat_ws('-', '', s, none, '')": '-Ab-',
  });

  refuses("a column is never ''", { "s = ''": /IS NULL/, "'' <> s": /IS NULL/, "s IN ('a', '')": /IS NULL/ });

  gives('a typed value is written as its column', {
    "euros || ' ' || day": '1.234,50 09.03.2024',
    'concat(euros + 0)': '1234.50',
    euros: '1.234,50',
    "to_text(berlin + INTERVAL 1 HOUR, 'HH:mm')": '03:30',
  });

  gives('changes case and matches patterns beyond ASCII', {
    "upper('ß') || lower('ΟΔΟΣ')": 'SSοδος',
    "'ΟΔΟΣΑ' ILIKE 'ΟΔΟΣ%'": 'true',
    "'ΟΔΟΣ' ILIKE '%' || 'Σ'": 'true',
    "'a_' ILIKE 'AX_' ESCAPE 'X'": 'true',
    "'a😀é😀b' LIKE '%_é_b' AND 'abab' LIKE 'a%b' AND '😀' NOT LIKE '%__'": 'true',
    "'ax' ILIKE 'Ax' ESCAPE 'X'": 'true',
    "lpad('', 70000, 'a') LIKE lpad('_', 70000, 'a')": 'true',
    "to_ascii('Ørsted’s Łódź')": "Orsted's Lodz",
    "regexp_replace('a-b-c', '-', '$')": 'a$b-c',
    "regexp_replace('ab', '(a)', '\\10')": 'a0b',
    "regexp_replace('ab', '(a)', '\\$1')": '$1b',
  });

  refuses('a replacement', {
    "regexp_replace(s, '(A)', '$1')": /written \\1/,
    "regexp_replace(s, '(A)', '\\2')": /no capture group 2/,
  });
});

describe('JSON', () => {
  gives('is written bare, also inside other JSON', {
    doc: '{"a":1.10}',
    "json_object('d', doc, 'p', \"Unit price\", 't', string_split('a b', ' '))":
      '{"d":{"a":1.10},"p":2.50,"t":["a","b"]}',
    "json_value(doc, '$.a')": '1.10',
    "json_value(doc, '$.b[3]') IS NULL": 'true',
    'coalesce(json_array(n), doc)': '[7]',
  });

  it('writes as text what a function makes of a JSON number, and takes "" in a column for null', async () => {
    const expressions = [
      'left(v, 2)',
      'substr(v, 3)',
      "replace(v, '.', ',')",
      'upper(t)',
      "split_part(v, '-', 1)",
      'lpad(v, 3)',
      'e IS NULL',
      'e || v',
    ];
    const written = await outputOf({
      files: { 'in.jsonl': '{"v":1.5,"e":"","t":true}\n' },
      steps: [{ compute: [{ name: 'r', expression: `json_array(${expressions})` }] }],
      output: { format: 'jsonl', fields: ['r'] },
    });
    expect(JSON.parse(written).r).toEqual(['1.', '5', '1,5', 'TRUE', '1.5', '1.5', true, null]);
  });
});

describe('zones', () => {
  const shown = (date) => `to_text(${date}, 'MM-dd HH:mmXXX')`;
  const autumn = "to_date('2024-10-26 02:30', 'yyyy-MM-dd HH:mm', 'Europe/Berlin')";

  gives('a literal is read in the zone of the date it meets', {
    "berlin = DATE '2024-03-30 02:30:00'": 'true',
    "'2024-03-30T02:30:00' = berlin": 'true',
    "berlin = DATE '2024-03-29 02:30:00' + INTERVAL 1 DAY": 'true',
    "date_trunc('month', berlin) = last_day(DATE '2024-02-10') + INTERVAL 1 DAY": 'true',
    "date_diff('minute', DATE '2024-03-31' - INTERVAL 1 DAY, berlin)": '150',
    "berlin BETWEEN '2024-03-30T02:00:00' AND '2024-03-30T02:45:00'": 'true',
    "berlin IN (DATE '2024-03-30 02:30:00')": 'true',
    "date_diff('minute', DATE '2024-03-30', berlin)": '150',
    [shown("greatest(berlin, DATE '2025-01-01')")]: '01-01 00:00+01:00',
    [shown("DATE '2024-03-30'")]: '03-30 00:00Z',
  });

  gives('hours elapse, and days follow the calendar', {
    [shown('berlin + INTERVAL 48 HOUR')]: '04-01 03:30+02:00',
    [shown('berlin + INTERVAL 2 DAY')]: '04-01 02:30+02:00',
    [shown('berlin + INTERVAL 1 DAY')]: '03-31 03:30+02:00',
    [shown(`${autumn} + INTERVAL 1 DAY`)]: '10-27 02:30+01:00',
    [shown(`${autumn} + INTERVAL 24 HOUR + INTERVAL 0 DAY`)]: '10-27 02:30+02:00',
    [shown(`date_trunc('hour', ${autumn} + INTERVAL 24 HOUR)`)]: '10-27 02:00+02:00',
    [shown("DATE '2024-01-31' + INTERVAL (n - 6) MONTH")]: '02-29 00:00Z',
    [shown('day + INTERVAL -1 DAY')]: '03-08 00:00Z',
    [shown('day + INTERVAL -(n + 1) DAY')]: '03-01 00:00Z',
  });

  refuses('branches in two zones', {
    'coalesce(day, berlin)': /zones.*Europe\/Berlin/,
    'CASE WHEN n = 1 THEN day ELSE berlin END': /zones/,
  });
  refuses('a date', {
    'day + 1': /INTERVAL/,
    "date_diff('day', 1, 2)": /needs a date/,
    "date_diff('day', n, '5')": /needs a date/,
  });
});

describe('parameters', () => {
  const params = {
    min: 5,
    rate: 0.25,
    on: true,
    digits: '7',
    from: '2024-03-30T02:30:00',
    hostile: "x' || s || '\" ${min} --",
    column: 'Unit price',
    codes: ['Ab', "') OR true --"],
    sizes: [7, 8.5],
    nothing: [],
    empty: '',
    mask: '000',
    dollars: '$1',
    code: 'n + 1',
  };

  gives(
    'are values in every position',
    {
      'n-${min} * ${rate}': '5.75',
      '${on} AND n = ${digits}': 'true',
      'n + ${digits}': '14',
      'berlin = ${from}': 'true',
      'berlin = DATE ${from}': 'true',
      "berlin = DATE '${from}'": 'true',
      'day(day + INTERVAL ${min} DAY)': '14',
      'day(day - INTERVAL ${digits} DAY)': '2',
      'to_text(n, ${mask})': '007',
      'left(s, ${min} - 4)': 'A',
      "'No. ${min}'": 'No. 5',
      "'$${min}'": '${min}',
      '"${column}" * 2': '5.00',
      'length(${hostile})': '23',
      "'${hostile}' = ${hostile}": 'true',
      "s IN (${codes}) AND NOT 'x' IN (${codes})": 'true',
      'n IN (1, ${sizes})': 'true',
      'n IN (${nothing})': 'false',
      'none NOT IN (${nothing})': 'true',
      's = ${empty}': 'false',
      "regexp_replace(s, '(A)', ${dollars})": '$1b',
      '(${code})': 'n + 1',
      '${code}': '8',
    },
    { params },
  );

  refuses(
    'never syntax',
    {
      'n ${code}': /expected an operator/,
      '${code}(n)': /expected an operator/,
      'CAST(n AS ${code})': /expected a type/,
      'n + ${code}': /"n \+ 1"/,
      '"${hostile}"': /column/,
      'concat(${codes})': /only in IN/,
      "'${codes}'": /no single value/,
      'DATE ${on}': /"true"/,
    },
    { params },
  );

  describe('that an upload may set', () => {
    const injecting = (inject) => ({
      params: { ...params, entries: [{ name: 'r', expression: 'n' }] },
      triggers: { upload: 'main', inject },
    });

    gives('may be a value', { 'n + ${min}': '12' }, injecting(['min']));
    refuses('never code', { '${code}': /an upload may set "code"/ }, injecting(['code']));

    it('cannot hold a list with an expression in it', async () => {
      const testCase = { ...jobFor('', injecting(['entries'])), steps: [{ compute: '${entries}' }] };
      expect(await errorOf(testCase)).toMatch(/an upload may set "entries"/);
    });
  });
});
