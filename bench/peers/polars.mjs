// Runs one benchmark workload in Polars on one thread: node polars.mjs WORKLOAD DATADIR OUTFILE
import { join } from 'node:path';

process.env.POLARS_MAX_THREADS = '1';
const { col, concat, concatString, scanCSV, when } = (await import('nodejs-polars')).default;

const [workload, dataDir, outFile] = process.argv.slice(2);

const csv = (file) => scanCSV(join(dataDir, file), { inferSchemaLength: 0 });
const REST = ['order_id', 'customer_id', 'amount', 'quantity', 'ordered_at', 'status', 'note'];

const group = (file) =>
  csv(file)
    .groupBy('customer_id')
    .agg(col('note'))
    .select(col('customer_id'), col('note').lst.join({ separator: ',', ignoreNulls: true }).alias('notes'));

// Polars is fastest when it only slices text, so it checks no value here, where Catena parses all three.
function format() {
  const [amount, time] = [col('amount').str, col('ordered_at').str];
  const grouped = concatString([amount.slice(-9, 3), amount.slice(-6, 6)], ',');
  const fields = [
    col('order_id').str.zFill(10),
    when(amount.lengths().gt(6)).then(grouped).otherwise(col('amount')),
    concatString([time.slice(8, 2), time.slice(5, 2), time.slice(0, 4)], '/'),
  ];
  return csv('orders.csv').select(concatString(fields, ';').alias('line'));
}

const QUERIES = {
  select: () =>
    csv('orders.csv').select(
      col('customer_id').alias('customer'),
      col('order_id').alias('id'),
      col('amount').alias('total'),
      col('ordered_at'),
      col('street').alias('address'),
      col('note'),
    ),
  merge: () =>
    csv('orders.csv').select(
      ...REST.map((name) => col(name)),
      concatString([col('first_name'), col('last_name')], ' ').alias('full_name'),
      concatString([col('street'), col('city'), col('country')], ', ').alias('address'),
    ),
  format,
  union: () => concat([csv('orders.csv'), csv('orders-eu.csv')], { how: 'diagonal', rechunk: false, parallel: false }),
  group: () => group('orders.csv'),
  'group-unsorted': () => group('orders-shuffled.csv'),
};

QUERIES[workload]().sinkCSV(outFile).collectSync({ engine: 'streaming' });
