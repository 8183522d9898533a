// DuckDB, as an independent reader and writer of files. It works in a temporary folder, and downloads nothing.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'catena-duckdb-'));
const settings = { autoinstall_known_extensions: 'false', autoload_known_extensions: 'false', threads: '1' };
const instance = await DuckDBInstance.create(':memory:', settings);
const connection = await instance.connect();

afterAll(() => {
  connection.closeSync();
  instance.closeSync();
  rmSync(folder, { recursive: true });
});

export const query = async (sql) => (await connection.runAndReadAll(sql)).getRowsJson();

/** Stores the parts, and returns their paths as an SQL list. */
export function filesOf(parts, extension) {
  const paths = parts.map((_, index) => join(folder, `part-${index}.${extension}`));
  for (const [index, path] of paths.entries()) writeFileSync(path, parts[index]);
  return `[${paths.map((path) => `'${path}'`)}]`;
}

/** The bytes of the Parquet file that DuckDB writes for a query. */
export async function parquetOf(select, options = '') {
  const path = join(folder, 'written.parquet');
  await connection.run(`COPY (${select}) TO '${path}' (FORMAT parquet${options && `, ${options}`})`);
  return readFileSync(path);
}
