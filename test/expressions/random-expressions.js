// Random well-typed expressions, each with the SQL that must give the same in DuckDB.

const around = (limit) => [limit - 1n, limit, -limit, -limit - 1n].map(String);
const micros = (iso) => BigInt(Date.parse(iso)) * 1000n;

/** The kernels pack 56 bits, read 18 digits, and multiply below 2 to the 62. */
export const EDGE_INTEGERS = [2n ** 31n, 2n ** 55n, 10n ** 18n, 2n ** 62n, 2n ** 63n - 1n].flatMap(around);

const TEXTS = [
  ...['a', 'A', 'ab', 'banana', 'a,b,,c', ',', ' a b ', '%', 'a_c', "it's", '"q"', 'a\\b', 'x\ny', '12', '-7', '007'],
  ...[
    'é',
    'Émile',
    'e\u0301',
    'Łódź',
    'привет',
    '東京',
    '😀',
    'a😀é,東',
    'caf%C3%A9',
    '%FF',
    'abcdefghijklmnopqrstuvwxyz',
  ],
];

/** Around the changes of the clocks in Berlin and New York, and at the ends of months and years. */
const INSTANTS = [
  ...['2024-03-30T01:30Z', '2024-03-31T00:59:59Z', '2024-03-31T01:00Z', '2024-10-26T00:30Z', '2024-10-27T00:30Z'],
  ...['2024-10-27T01:30Z', '2024-03-09T07:30Z', '2024-03-10T07:00Z', '2024-11-02T05:30Z', '2024-11-03T05:30Z'],
  ...[
    '2024-11-03T06:30Z',
    '2024-01-31T12:00Z',
    '2024-02-29T23:30Z',
    '2023-12-31T23:59:59.999Z',
    '1969-12-31T23:59:59.5Z',
  ],
].map(micros);

const SMALL = ['0', '1', '2', '3', '5', '-1', '-2', '-4', '12'];
const AMOUNTS = ['0.00', '1.00', '2.50', '-2.50', '0.05', '-0.45', '19.99', '360287970189639.67', '360287970189639.68'];
const RATES = ['0', '1', '0.5', '1.5', '-0.000001', '2.345', '36028797018.963968', '-999999999999.999999'];
const DOUBLES = ['0', '1', '-1.5', '2.5', '0.1', '1e+308', '-1e+308', '5e-324', '9007199254740992', '1234.5678'];
const DOCUMENTS = ['{"a":[1,{"b":"x"}],"c":null}', '{ "a": "é\\n\\"" }', '[true, 2]', '{"a":""}', '7', '{"a":'];

/** `digits` are those before and after the point that DuckDB needs. */
export const COLUMNS = [
  { name: 's', type: 'string', sql: 'VARCHAR', values: TEXTS },
  { name: 't', type: 'string', sql: 'VARCHAR', values: TEXTS },
  { name: 'i', type: 'integer', sql: 'BIGINT', values: [...SMALL, ...EDGE_INTEGERS] },
  { name: 'k', type: 'integer', sql: 'BIGINT', values: SMALL },
  { name: 'p', type: 'decimal', sql: 'DECIMAL(19,2)', values: AMOUNTS, digits: [15, 2] },
  { name: 'r', type: 'decimal', sql: 'DECIMAL(19,6)', values: RATES, digits: [12, 6] },
  { name: 'x', type: 'number', sql: 'DOUBLE', values: DOUBLES },
  { name: 'y', type: 'number', sql: 'DOUBLE', values: DOUBLES },
  { name: 'b', type: 'boolean', sql: 'BOOLEAN', values: ['true', 'false'] },
  { name: 'd', type: 'date', sql: 'TIMESTAMPTZ', values: INSTANTS },
  { name: 'e', type: 'date', sql: 'TIMESTAMPTZ', values: INSTANTS },
  { name: 'j', type: 'string', sql: 'VARCHAR', values: DOCUMENTS, isDocument: true },
];

export const quoted = (text) => `'${text.replaceAll("'", "''")}'`;

/** An error where the condition holds. DuckDB's own `error` cannot stand inside TRY, nor can a constant that fails. */
const badIf = (condition, sql) =>
  `CASE WHEN CAST(CASE WHEN ${condition} THEN 'bad' || line END AS INT) IS NULL THEN ${sql} END`;

/** Where the contract departs from DuckDB, as the SQL that DuckDB needs instead. */
const DEPARTURES = {
  divisionByZeroIsBad: (sql) => badIf('$2 = 0 AND $1 IS NOT NULL', sql),
  infinityIsBad: (sql) => badIf(`NOT isfinite(${sql})`, sql),
  inexactDoubleIsBad: badIf('$1::DOUBLE::HUGEINT <> $1', '$1::DOUBLE'),
  remainderNeverOverflows: '($1::HUGEINT % nullif($2, 0))::BIGINT',
  andStopsAtFalse: 'CASE WHEN $1 = false THEN false WHEN $2 = false THEN false ELSE $1 AND $2 END',
  orStopsAtTrue: 'CASE WHEN $1 THEN true WHEN $2 THEN true ELSE $1 OR $2 END',
  paddingNeverCuts: (name) => badIf('length($1) > greatest($2, 0) AND $2 IS NOT NULL', `${name}($1, $2::INT, 'é-')`),
  hashOfEmptyTextIsNull: (name) => `${name}(nullif($1, ''))`,
  trimTakesAllWhiteSpace: (name) => `${name}($1, ' ' || chr(10))`,
  emptyTextConvertsToNull: (cast) => `${cast}(nullif($1, '') AS BIGINT)`,
  castRoundsHalfToEven: 'CAST(round_even($1, 0) AS BIGINT)',
  jsonValueGivesText: (path) => `json_extract_string(j, '${path}')`,
  splitGivesJson: (separator) => `to_json(string_split($1, ${separator}))::VARCHAR`,
  truncationKeepsTheOffset: (micros) => `$1 - to_microseconds((minute($1) * 60000000 + microsecond($1)) % ${micros})`,
  /** DuckDB may pass over an operand that would fail, once another is null. */
  everyOperandIsEvaluated: (operands, sql) => `CASE WHEN hash(${operands}) IS NOT NULL THEN ${sql} END`,
  hoursAreElapsed: '(floor(epoch($2) / 3600) - floor(epoch($1) / 3600))::BIGINT',
  repeatedTimeIsTheLater: (count, move) =>
    `CASE WHEN ${count} = 0 THEN $1 ELSE ($1::TIMESTAMP ${move})::TIMESTAMPTZ END`,
  datesStayDates: 'last_day($1)::TIMESTAMPTZ',
};
// Left to other tests, since DuckDB has nothing like them: exact `/` and each value's own scale (arithmetic.test.js),
// the upper case of ß, masks and to_ascii (language.test.js).

const each = (words, make) => words.split(' ').map(make);
const PATTERNS = ["'a'", "'^(.)(.*)$'", "'[é😀,]+'", "'(\\d+)|(n)'"];

/** Each is the result's type, the operands' types, the expression, and DuckDB's if it differs. */
const FORMS = [
  ...each('+ - *', (sign) => ['integer', 'integer integer', `$1 ${sign} $2`]),
  ['integer', 'integer integer', '$1 % $2', DEPARTURES.divisionByZeroIsBad(DEPARTURES.remainderNeverOverflows)],
  ...each('- abs', (name) => ['integer', 'integer', `${name}($1)`, `(${name}($1))::BIGINT`]),
  ['integer', 'integer', 'round($1, -1)', 'round($1::DECIMAL(38,0), -1)::BIGINT'],
  ['integer', 'string', 'length($1)'],
  ['integer', 'string string', 'strpos($1, $2)'],
  ['integer', 'decimal', 'CAST($1 AS integer)', DEPARTURES.castRoundsHalfToEven],
  ...each('CAST TRY_CAST', (cast) => [
    'integer',
    'string',
    `${cast}($1 AS integer)`,
    DEPARTURES.emptyTextConvertsToNull(cast),
  ]),
  ...each('year month day hour minute second isodow', (name) => ['integer', 'date', `${name}($1)`]),
  ...each('second minute day week month quarter year', (unit) => [
    'integer',
    'date date',
    `date_diff('${unit}', $1, $2)`,
  ]),
  ['integer', 'date date', "date_diff('hour', $1, $2)", DEPARTURES.hoursAreElapsed],

  ...each('+ - *', (sign) => ['decimal', 'decimal decimal', `$1 ${sign} $2`]),
  ...each('+ *', (sign) => ['decimal', 'decimal integer', `$1 ${sign} $2`]),
  ['decimal', 'decimal decimal', '$1 % $2', DEPARTURES.divisionByZeroIsBad('$1 % nullif($2, 0)')],
  ...each('- abs floor ceil trunc round', (name) => ['decimal', 'decimal', `${name}($1)`]),
  ...each('round trunc round_even', (name) => ['decimal', 'decimal', `${name}($1, 1)`]),
  ['decimal', 'decimal', 'round($1, -2)'],
  ['decimal', 'integer', 'CAST($1 AS decimal)', '$1'],

  ...each('+ - *', (sign) => ['number', 'number number', `$1 ${sign} $2`, DEPARTURES.infinityIsBad(`$1 ${sign} $2`)]),
  ...each('/ %', (sign) => [
    'number',
    'number number',
    `$1 ${sign} $2`,
    DEPARTURES.divisionByZeroIsBad(DEPARTURES.infinityIsBad(`$1 ${sign} nullif($2, 0)`)),
  ]),
  ['number', 'integer', '$1 * 1e0', DEPARTURES.inexactDoubleIsBad],
  ...each('- abs floor ceil trunc round', (name) => ['number', 'number', `${name}($1)`]),
  ['number', 'number', 'round($1, 2)'],
  ['number', 'number', 'round_even($1, 0)'],

  ['string', 'string string', '$1 || $2'],
  ...each('integer boolean', (type) => ['string', `string ${type}`, '$1 || $2']),
  ['string', 'string', '$1 || p'],
  ['string', 'integer', 'CAST($1 AS string)'],
  ...each('upper lower strip_accents nfc_normalize url_decode', (name) => ['string', 'string', `${name}($1)`]),
  ...each('trim ltrim rtrim', (name) => ['string', 'string', `${name}($1)`, DEPARTURES.trimTakesAllWhiteSpace(name)]),
  ...each('trim ltrim rtrim', (name) => ['string', 'string string', `${name}($1, $2)`]),
  ...each('md5 sha256', (name) => ['string', 'string', `${name}($1)`, DEPARTURES.hashOfEmptyTextIsNull(name)]),
  ...each('substr left right', (name) => ['string', 'string small', `${name}($1, $2)`]),
  ['string', 'string small small', 'substr($1, $2, $3)'],
  ...each('lpad rpad', (name) => [
    'string',
    'string small',
    `${name}($1, $2, 'é-')`,
    DEPARTURES.paddingNeverCuts(name),
  ]),
  ...each('lpad rpad', (name) => ['string', 'string', `${name}(left($1, 5), 5, 'é')`]),
  ['string', 'string string string', 'replace($1, $2, $3)'],
  ['string', 'string', "replace($1, 'a', 'éé')"],
  ['string', 'string string small', 'split_part($1, $2, $3)'],
  ['string', 'string small', "split_part($1, ',', $2)"],
  ['string', 'string integer string', 'concat($1, $2, $3)'],
  ['string', 'string string string', 'concat_ws($1, $2, $3)'],
  ...PATTERNS.flatMap((pattern) => [
    ['boolean', 'string', `regexp_matches($1, ${pattern})`],
    ['string', 'string', `regexp_extract($1, ${pattern})`],
    ['string', 'string', `regexp_replace($1, ${pattern}, '<\\0>')`],
    ['string', 'string', `regexp_replace($1, ${pattern}, '', 'gi')`],
  ]),
  ['string', 'string', `regexp_extract($1, ${PATTERNS[3]}, 2)`],
  ...each('$.a $.a[1].b $.c $[0] $', (path) => [
    'string',
    '',
    `json_value(j, '${path}')`,
    DEPARTURES.jsonValueGivesText(path),
  ]),
  ['string', 'string integer boolean', "json_object('a', $1, 'b', json_array($2, $3)) || ''"],
  [
    'string',
    'string string',
    "string_split($1, coalesce($2, ',')) || ''",
    DEPARTURES.splitGivesJson("coalesce($2, ',')"),
  ],

  ['boolean', 'boolean boolean', '$1 AND $2', DEPARTURES.andStopsAtFalse],
  ['boolean', 'boolean boolean', '$1 OR $2', DEPARTURES.orStopsAtTrue],
  ['boolean', 'boolean', 'NOT $1'],
  ...each('contains starts_with ends_with', (name) => ['boolean', 'string string', `${name}($1, $2)`]),
  ...['LIKE', 'NOT LIKE', 'ILIKE'].flatMap((like) => [
    ['boolean', 'string string', `$1 ${like} $2`],
    ...each('a% %É% %a _ %a_a% %', (pattern) => ['boolean', 'string', `$1 ${like} '${pattern}'`]),
  ]),
  ['boolean', 'string', "$1 LIKE '%!_%' ESCAPE '!'"],
  ['boolean', 'integer decimal', '$1 < $2'],

  ...each('day week month quarter year', (unit) => ['date', 'date', `date_trunc('${unit}', $1)`]),
  ...each('second minute hour', (unit, at) => [
    'date',
    'date',
    `date_trunc('${unit}', $1)`,
    DEPARTURES.truncationKeepsTheOffset(1e6 * 60 ** at),
  ]),
  ...each('SECOND MINUTE HOUR', (unit) => ['date', 'date small', `$1 + INTERVAL ($2) ${unit}`]),
  ...each('DAY WEEK MONTH YEAR', (unit) => [
    'date',
    'date small',
    `$1 + INTERVAL ($2) ${unit}`,
    DEPARTURES.repeatedTimeIsTheLater('$2', `+ INTERVAL ($2) ${unit}`),
  ]),
  ['date', 'date', '$1 - INTERVAL 1 HOUR'],
  ...each('DAY MONTH', (unit) => [
    'date',
    'date',
    `$1 - INTERVAL 1 ${unit}`,
    DEPARTURES.repeatedTimeIsTheLater(1, `- INTERVAL 1 ${unit}`),
  ]),
  ['date', 'date', 'last_day($1)', DEPARTURES.datesStayDates],

  ...each('string integer decimal number boolean date', (type) => [
    ...each('= <> != < <= > >=', (sign) => ['boolean', `${type} ${type}`, `$1 ${sign} $2`]),
    ...['IS', 'IS NOT'].flatMap((is) => [
      ['boolean', type, `$1 ${is} NULL`],
      ['boolean', `${type} ${type}`, `$1 ${is} DISTINCT FROM $2`],
    ]),
    ...['', 'NOT'].flatMap((not) => [
      ['boolean', `${type} ${type}-leaf ${type}-leaf`, `$1 ${not} IN ($2, $3)`],
      ['boolean', `${type} ${type}-leaf`, `$1 ${not} IN ($2, NULL)`],
      ['boolean', `${type} ${type}-leaf ${type}-leaf`, `$1 ${not} BETWEEN $2 AND $3`],
    ]),
    [type, `boolean ${type} ${type}`, 'CASE WHEN $1 THEN $2 ELSE $3 END'],
    [type, `boolean ${type} boolean ${type}`, 'CASE WHEN $1 THEN $2 WHEN $3 THEN $4 END'],
    [type, `integer ${type} ${type}`, 'CASE $1 WHEN 1 THEN $2 WHEN k THEN $3 END'],
    ...each('coalesce least greatest', (name) => [type, `${type} ${type} ${type}`, `${name}($1, $2, $3)`]),
    [type, `${type} ${type}`, 'nullif($1, $2)'],
  ]).flat(),
];

export const FORM_TEXTS = FORMS.map(([, , text]) => text);

const fill = (form, texts) => form.replace(/\$(\d)/g, (_, position) => `(${texts[position - 1]})`);

/** `random(limit)` gives a whole number below the limit. */
export function randomExpression(random, turn) {
  const pick = (items) => items[random(items.length)];

  function leaf(type) {
    const column = pick(
      COLUMNS.filter((each) => (type === 'small' ? each.name === 'k' : each.type === type && !each.isDocument)),
    );
    const digits = column.digits ?? [19, 0];
    if (type === 'date' || random(3) > 0) return { text: column.name, sql: column.name, digits };
    const value = pick(column.values);
    // A bare column cannot be compared with a written ''.
    if (type === 'string' && random(6) === 0) return { text: "left('a', 0)", sql: "''", digits };
    const written = { string: quoted(value), number: value.includes('e') ? value : `${value}e0` };
    const text = written[type] ?? (type === 'decimal' && !value.includes('.') ? `${value}.0` : value);
    return { text, sql: `CAST(${quoted(value)} AS ${column.sql})`, digits };
  }

  function operand(wanted, depth) {
    const [type, isLeaf] = wanted.split('-');
    const forms = FORMS.filter(([result]) => result === type);
    return isLeaf || forms.length === 0 || random(4) >= depth + 1 || depth === 0
      ? leaf(type)
      : apply(pick(forms), depth - 1);
  }

  function apply(form, depth) {
    const [type, types, text, sql = text] = form;
    const operands = types
      .split(' ')
      .filter(Boolean)
      .map((wanted) => operand(wanted, depth));
    const [wholes, scales] = [0, 1].map((side) => operands.map(({ digits }) => digits[side]));
    const isProduct = type === 'decimal' && text.includes('*');
    const [whole, scale] = [wholes, scales].map((sizes) => (isProduct ? sizes[0] + sizes[1] : Math.max(0, ...sizes)));
    // DuckDB's decimals end at 38 digits.
    if (whole + scale > 36) return apply(form, Math.max(0, depth - 1));
    const calls = operands.filter(({ type }) => type).map((each) => each.sql);
    const plain = fill(
      sql,
      operands.map((each) => each.sql),
    );
    const needsAll = operands.length > 1 && calls.length > 0 && !/^(CASE|coalesce)|^\$1 (AND|OR) /.test(text);
    const theirs = needsAll ? DEPARTURES.everyOperandIsEvaluated(calls, plain) : plain;
    return {
      type,
      text: fill(
        text,
        operands.map((each) => each.text),
      ),
      sql: type === 'decimal' ? `CAST(${theirs} AS DECIMAL(${Math.max(19, whole + 1 + scale)},${scale}))` : theirs,
      digits: type === 'decimal' ? [whole + 1, scale] : [19, 0],
    };
  }

  return apply(FORMS[turn % FORMS.length], random(4));
}
