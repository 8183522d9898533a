// Runs one benchmark workload as a hand-written Node program would: node csv-parse.mjs WORKLOAD DATADIR OUTFILE
import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parse } from 'csv-parse';
import { stringify } from 'csv-stringify';

const [workload, dataDir, outFile] = process.argv.slice(2);

const rowsOf = (file) => createReadStream(join(dataDir, file)).pipe(parse({ from_line: 2 }));

async function* mapped(header, change) {
  yield header.split(',');
  for await (const row of rowsOf('orders.csv')) yield change(row);
}

async function* grouped(file, sorted) {
  yield ['customer_id', 'notes'];
  const groups = new Map();
  const flush = () => Array.from(groups, ([customer, notes]) => [customer, notes.join(',')]);
  for await (const { 1: customer, 11: note } of rowsOf(file)) {
    if (sorted && !groups.has(customer)) {
      yield* flush();
      groups.clear();
    }
    if (!groups.has(customer)) groups.set(customer, []);
    if (note) groups.get(customer).push(note);
  }
  yield* flush();
}

const WORKLOADS = {
  select: () => mapped('customer,id,total,ordered_at,address,note', (r) => [r[1], r[0], r[7], r[9], r[4], r[11]]),
  merge: () =>
    mapped('order_id,customer_id,amount,quantity,ordered_at,status,note,full_name,address', (r) => [
      r[0],
      r[1],
      r[7],
      r[8],
      r[9],
      r[10],
      r[11],
      `${r[2]} ${r[3]}`,
      `${r[4]}, ${r[5]}, ${r[6]}`,
    ]),
  format: () =>
    mapped('line', ({ 0: id, 7: amount, 9: time }) => [
      `${id.padStart(10, '0')};${amount.replace(/(\d)(\d{3}\.)/, '$1,$2')};${time.slice(8, 10)}/${time.slice(5, 7)}/${time.slice(0, 4)}`,
    ]),
  async *union() {
    const header =
      'order_id,customer_id,first_name,last_name,street,city,country,amount,quantity,ordered_at,status,note,vat_rate';
    yield* mapped(header, (r) => [...r, '']);
    for await (const r of rowsOf('orders-eu.csv'))
      yield [r[1], r[0], r[7], r[6], r[5], r[4], r[3], r[9], r[8], r[2], '', r[11], r[10]];
  },
  group: () => grouped('orders.csv', true),
  'group-unsorted': () => grouped('orders-shuffled.csv', false),
};

await pipeline(WORKLOADS[workload](), stringify(), createWriteStream(outFile));
