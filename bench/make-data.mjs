// Writes the benchmark's input files: node make-data.mjs DIR ROWS
//   orders.csv           12 columns, a customer's rows are adjacent
//   orders-shuffled.csv  the same rows in a seeded random order
//   orders-eu.csv        ROWS / 4 other orders: columns reordered, no status, extra vat_rate
//   customers.csv        ROWS / 8 customers, to look up
// The same arguments always give the same bytes (UTF-8, LF, RFC 4180 minimal quoting).
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [dir, rowsArg] = process.argv.slice(2);
const rows = Number(rowsArg);
if (!dir || !Number.isInteger(rows) || rows < 1) {
  console.error('usage: node make-data.mjs DIR ROWS');
  process.exit(2);
}

const SLAB_BYTES = 64 << 20;
const LONGEST_LINE = 1024;

const list = (text) => text.split('|');
const COLUMNS = list(
  'order_id|customer_id|first_name|last_name|street|city|country|amount|quantity|ordered_at|status|note',
);
const EU_COLUMNS = list(
  'customer_id|order_id|ordered_at|country|city|street|last_name|first_name|quantity|amount|vat_rate|note',
);
const FIRST = list(
  'James|Mary|Robert|Linda|Wei|Priya|Ahmed|Olivia|Noah|Emma|Lucas|Sofia|Kenji|Amara|Ivan|Hannah|José|Zoë|Björn|Chloé',
);
const LAST = list(
  "Smith|Johnson|Brown|Taylor|Chen|Patel|Khan|Rossi|Silva|Kim|O'Brien|Novak|Okafor|Jensen|Dubois|Tanaka|Müller|García|Dvořák|Sørensen",
);
const STREETS = list(
  'Main St|Oak Avenue|High Street|Station Rd|Park Lane|Mill Road|Elm Drive|Rue Haute|Via Roma|Kirchweg|King St|Harbour Way',
);
const PLACES = list(
  'Boston:US|Denver:US|Seattle:US|Toronto:CA|London:GB|Leeds:GB|Sydney:AU|Osaka:JP|Mumbai:IN|São Paulo:BR',
);
const EU_PLACES = list('Berlin:DE|Köln:DE|Paris:FR|Lyon:FR|Madrid:ES|Milano:IT|Dublin:IE|Kraków:PL|Utrecht:NL|Wien:AT');
const STATUSES = list('new|paid|paid|shipped|shipped|delivered|delivered|returned');
const NOTES = list(
  'leave at the door|call before delivery|gift wrap please|repeat order|fragile - handle with care|invoice by email|deliver after 5pm|use side entrance|no substitutions|ring twice',
);
const AWKWARD_NOTES = list(
  'customer said "urgent"|box marked "A", not "B"|gate code 4417\nsecond floor|wants 27" model\ncall first',
);

let state = 0x2f6e2b1; // mulberry32
function random() {
  state = (state + 0x6d2b79f5) | 0;
  let t = Math.imul(state ^ (state >>> 15), state | 1);
  t ^= t + Math.imul(t ^ (t >>> 7), t | 61);
  return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
}
const below = (n) => Math.floor(random() * n);
const pick = (values) => values[below(values.length)];
const quote = (value) => (/[",\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value);

function* orders(count, firstId, places) {
  for (let made = 0, customerId = firstId; made < count; customerId++) {
    const [city, country] = pick(places).split(':');
    const street = `${1 + below(999)} ${pick(STREETS)}${random() < 0.05 ? `, Apt ${1 + below(60)}` : ''}`;
    const firstName = pick(FIRST);
    const lastName = pick(LAST);
    for (let left = 1 + below(15); left > 0 && made < count; left--, made++) {
      const noteKind = random();
      const time = Date.UTC(2023, 0, 1) + below(730 * 86_400) * 1000;
      yield {
        order_id: String(firstId + made),
        customer_id: `CUST-${String(customerId).padStart(7, '0')}`,
        first_name: firstName,
        last_name: lastName,
        street,
        city,
        country,
        amount: (Math.floor(10 ** (2 + random() * 4.5)) / 100).toFixed(2),
        quantity: String(1 + below(20)),
        ordered_at: new Date(time).toISOString().slice(0, 19).replace('T', ' '),
        status: pick(STATUSES),
        vat_rate: pick(['0.19', '0.20', '0.21', '0.23']),
        note:
          noteKind < 0.1 ? '' : noteKind < 0.11 ? pick(AWKWARD_NOTES) : `${pick(NOTES)} (ticket T${below(100_000)})`,
      };
    }
  }
}

// Lines are packed into large buffers, so that shuffling twenty million of them needs little JavaScript heap.
function pack(records, columns, count) {
  const slabs = [];
  const [slabOf, starts, lengths] = [new Uint16Array(count), new Uint32Array(count), new Uint16Array(count)];
  let [index, used] = [0, SLAB_BYTES];
  for (const record of records) {
    if (used > SLAB_BYTES - LONGEST_LINE) [slabs[slabs.length], used] = [Buffer.allocUnsafe(SLAB_BYTES), 0];
    const length = slabs.at(-1).write(`${columns.map((name) => quote(record[name])).join(',')}\n`, used);
    [slabOf[index], starts[index], lengths[index]] = [slabs.length - 1, used, length];
    used += length;
    index++;
  }
  return (line) => slabs[slabOf[line]].subarray(starts[line], starts[line] + lengths[line]);
}

function write(name, columns, lineAt, order) {
  const file = openSync(join(dir, name), 'w');
  writeFileSync(file, `${columns.join(',')}\n`);
  for (let i = 0; i < order.length; i += 10_000)
    writeFileSync(file, Buffer.concat(Array.from(order.subarray(i, i + 10_000), lineAt)));
  closeSync(file);
}

const inOrder = (count) => new Uint32Array(count).map((_, index) => index);

mkdirSync(dir, { recursive: true });
const lineAt = pack(orders(rows, 1, PLACES), COLUMNS, rows);
const order = inOrder(rows);
write('orders.csv', COLUMNS, lineAt, order);
for (let i = rows - 1; i > 0; i--) {
  const j = below(i + 1);
  [order[i], order[j]] = [order[j], order[i]];
}
write('orders-shuffled.csv', COLUMNS, lineAt, order);
const euRows = Math.ceil(rows / 4);
write('orders-eu.csv', EU_COLUMNS, pack(orders(euRows, rows + 1, EU_PLACES), EU_COLUMNS, euRows), inOrder(euRows));

function* customers(count) {
  for (let id = 1; id <= count; id++) {
    const segment = pick(['retail', 'trade', 'public']);
    yield { customer_id: `CUST-${String(id).padStart(7, '0')}`, segment, manager: `${pick(FIRST)} ${pick(LAST)}` };
  }
}
const [customerRows, customerColumns] = [Math.ceil(rows / 8), list('customer_id|segment|manager')];
write(
  'customers.csv',
  customerColumns,
  pack(customers(customerRows), customerColumns, customerRows),
  inOrder(customerRows),
);
