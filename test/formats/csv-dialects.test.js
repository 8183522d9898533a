// Files that are easily misread, and the keys that read them.
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { expectSameOutcome } from '../fan-out/same-result';
import { jobOf, runJob } from '../support/run-job';

const CLEAN = 'sku,item\n7,Öl\n8,Tea\n';
const rejecting = { onError: 'reject' };
const pick = [{ selectValues: { select: ['sku', 'item'] } }];

/** The result, once it is seen to be the same byte by byte and in small shards. */
async function read(testCase) {
  const { parts, error, rejects, rows } = await runJob(testCase);
  expect(await runJob({ ...testCase, chunkBytes: 1 })).toMatchObject(error ? { error } : { parts, rejects, rows });
  await expectSameOutcome(testCase, { shardBytes: 11 });
  return { text: parts.join(''), error, rows, rejects, lines: rejects.map(({ line }) => line) };
}

describe('the separator', () => {
  test.each([
    ['Ctrl-A, even beside commas', 'sku\x01item\x01a,b,c,d\n7\x01Öl\x01\n8\x01Tea\x01\n'],
    ['a backslash and t', 'sku\titem\n7\tÖl\n8\tTea\n', { separator: '\\t' }],
    ['one with a space after it', 'sku; item\n7; Öl\n8;Tea\n'],
    ['one with a space before quotes', '"sku", "item"\n7, "Öl"\n8, Tea\n'],
    ['one of three characters, once given', 'sku^|^item\n7^|^Öl\n8^|^Tea\n', { separator: '^|^' }],
    ['a bar before a nameless column', 'sku|item||\n7|Öl||\n8|Tea||\n'],
  ])('may be %s', async (_, files, input) => {
    expect((await read({ files, input, steps: pick })).text).toBe(CLEAN);
  });

  test('takes one space only, and none if the header lacks one or the job gives it', async () => {
    expect((await read({ files: 'a, b, c\n 1,  2, \n' })).text).toBe('a,b,c\n 1, 2,\n');
    expect((await read({ files: 'a, b,c\n1, 2,3\n' })).text).toBe('a,b,c\n1, 2,3\n');
    expect((await read({ files: 'a, b\n1, 2\n', input: { separator: ',' } })).text).toBe('a,b\n1, 2\n');
  });

  test.each([
    ['a*|*b*|*c\n1*|*2*|*3\n', '"*|*"'],
    ['a@;@b\n1@;@2\n', '"@;@"'],
    ['a||b\n1||2\n', '"||"'],
    ['1~|~2\n', '"~|~"', { header: false, fields: ['a', 'b'] }],
  ])('is not cut out of a longer one in %j', async (files, longer, input) => {
    expect((await read({ files, input })).error).toContain(`${longer}; set separator`);
  });

  test('is doubled around an empty field in a file with no header', async () => {
    expect((await read({ files: '1||3\n', input: { header: false, fields: ['a', 'b', 'c'] } })).text).toBe(
      'a,b,c\n1,,3\n',
    );
  });
});

describe('a header of one column', () => {
  test.each([
    ['holds another separator', 'sku|item\n7|Öl\n', { separator: ';' }],
    ['stands above a header', 'Stock\n\nsku;item\n7;Öl\n'],
    ['stands above more titles', 'Stock\nWeek 9\nsku\titem\n7\tÖl\n'],
    ['is a title that a spreadsheet filled up', 'Stock,,\nsku,item,n\n'],
  ])('fails the run if it %s', async (_, files, input) => {
    expect((await read({ files, input, job: rejecting })).error).toMatch(/line 1: .*separator.*skipLines/);
  });

  test.each([
    ['fields lists it', 'Tags\na;b\n', { fields: [{ name: 'labels', aliases: 'tags' }] }, 'labels\na;b\n'],
    ['the separator is given', 'tags\na;b\n', { separator: ',' }, 'tags\na;b\n'],
    ['the separators are in quotes', '"a;b"\n"c,d"\n', {}, 'a;b\n"c,d"\n'],
    ['only a later value holds one', 'tags\na\nb;c\n', {}, 'tags\na\nb;c\n'],
    ['every line ends in one', 'tags,\na,\nb,\n', {}, 'tags\na\nb\n'],
    ['only a footer holds one', 'tags\nEND;0\n', { skipLastLines: 1 }, 'tags\n'],
  ])('is read if %s', async (_, files, input, text) => {
    expect((await read({ files, input })).text).toBe(text);
  });
});

test('a missing column names skipLines only where a title is likely', async () => {
  for (const rest of [{ steps: pick }, { input: { fields: ['sku', 'item'] } }]) {
    expect((await runJob({ files: 'sku,itme\n7,Öl\n', ...rest })).error).not.toContain('skipLines');
    expect((await runJob({ files: 'code,name\n7,Öl\n', ...rest })).error).not.toContain('skipLines');
    expect((await runJob({ files: 'Stock,2025\nsku,itme\n', ...rest })).error).toContain('skipLines');
    expect((await runJob({ files: 'Stock,2025\ncode,name,n\n', ...rest })).error).toContain('skipLines');
  }
});

describe('a last row called Total', () => {
  test.each([
    ['shop,n\nA,1\nTOTALS:,1'],
    ['shop,n\r\nA,1\r\n, grand total \r\n,\r\n\r\n'],
    ['shop,n\nA,1\n"Total","1\n2"\n'],
    ['shop,n,m\nA,1,2\nTotal,1\n', { shortRows: 'pad' }],
    ['shop,n\nA,Total\nTotal,1\n# end\n', { comment: '#' }],
  ])('is a bad row in %j', async (files, input) => {
    const { rejects, rows } = await read({ files, input, job: rejecting });
    expect(rejects).toMatchObject([{ line: 3, reason: expect.stringContaining('skipLastLines') }]);
    expect(rows).toMatchObject({ read: 2, written: 1 });
  });

  test.each([
    ['an earlier row has that text there', `shop,n\nTotal,1\n${'A,2\n'.repeat(9)}Total,3\n`],
    ['a row follows it', 'shop,n\nTotal,1\nA,2\n'],
    ['it says more', 'shop,n\nA,1\nTotal Oil,2\n'],
    ['text stands before it', 'shop,n\nA,Total\n'],
    ['the job says so', 'shop,n\nA,1\nTotal,1\n', { skipLastLines: 0 }],
  ])('is data if %s', async (_, files, input) => {
    expect((await read({ files, input })).text).toBe(files);
  });

  test('is data in a file with a trailer, and is found in a packed file', async () => {
    const input = { trailer: { match: '^END$' } };
    expect((await read({ files: 'shop,n\nTotal,1\nEND\n', input })).text).toBe('shop,n\nTotal,1\n');
    expect((await read({ files: { 'a.csv.gz': gzipSync('shop,n\nA,1\nTotal,1\n') } })).error).toContain(
      'skipLastLines',
    );
  });
});

describe('a quote that spans lines', () => {
  const files = 'a,b,c\n"x,y","12 inch,1\r\n2,plain,2\r\n3,9","y,z"\n4,last,4\n';

  test('makes a bad row if every line looks like a row, unless multiline says otherwise', async () => {
    expect((await read({ files })).error).toMatch(/line 2: .*multiline/);
    expect((await read({ files, input: { multiline: true } })).text).toBe(files);
  });

  test.each(['a,b,c\n1,"x,y\n2,z",3\n', 'a,b\n1,"x\n2,y\n3,z"\n', 'a,b,c\n1,"x,y\n2,z,w\n3",4\n'])(
    'is a value in %j',
    async (text) => expect((await read({ files: text })).text).toBe(text),
  );

  test('costs one row under multiline: false, at the end of a file too', async () => {
    const result = await read({ files: 'a,b\n"x,1\ny,2\nz,"3', input: { multiline: false }, job: rejecting });
    expect(result).toMatchObject({ text: 'a,b\ny,2\n', lines: [2, 4] });
  });

  test.each([{ multiline: false }, { comment: '#' }])('is not waited for under %j', async (input) => {
    const job = { ...rejecting, limits: { recordBytes: 50 } };
    const { rows } = await runJob({ files: `a,b\n#,"x\n${'1,2\n'.repeat(99)}`, input, job, chunkBytes: 64 });
    expect(rows.written).toBe(99);
  });

  test.each(['a,b\n1,"x\n2,y\n', 'a,b\n1,"x\n2,"y"\n'])('names multiline in %j', async (text) => {
    expect((await read({ files: text })).error).toContain('multiline: false');
  });
});

describe('a key', () => {
  test.each([
    ['shortRows', 'a,b,c\n1\n1,2,3\n', 'pad', 'a,b,c\n1,,\n1,2,3\n'],
    ['trailingSeparator', 'a,b\n1,2,\n3,4\n', true, 'a,b\n1,2\n3,4\n'],
    ['comment', 'a,b\n1,2\n# checked\n3,#4\n', '#', 'a,b\n1,2\n3,#4\n'],
    ['skipLastLines', 'a,b\n1,2\nPrinted on Monday\n', 1, 'a,b\n1,2\n'],
  ])('%s is named by the refusal of the file that it reads', async (key, files, value, text) => {
    expect((await read({ files })).error).toContain(key);
    expect((await read({ files, input: { [key]: value } })).text).toBe(text);
  });

  test('comment works above a leader and among titles, and leaves a leader or trailer that starts like one', async () => {
    const input = {
      comment: '//',
      leader: { match: '^//H' },
      trailer: { match: '^//T(\\d)', count: 1, counts: 'lines' },
    };
    const files = '// a\n//H\nStock\n//sku,item\nsku,item\n7,Öl\n// "b\n8,Tea\n//T9\n// c';
    expect(await read({ files, input, steps: pick })).toMatchObject({ text: CLEAN, rows: { skipped: 4 } });
  });

  test('skipLastLines counts neither blank lines nor comments, and a trailer stands above its lines', async () => {
    const input = { skipLastLines: 2, comment: '--', trailer: { match: '^T(\\d)$', count: 1 } };
    const files = `${CLEAN}T2\n"Page 1\n,\n-- x\nBye\n\n`;
    expect(await read({ files, input })).toMatchObject({ text: CLEAN, rows: { read: 2, skipped: 5 } });
    expect((await read({ files: 'sku,item\nT0\nBye\n', input })).error).toContain('there is no trailer');
    expect((await read({ files: CLEAN, input: { skipLastLines: 9 } })).text).toBe('sku,item\n');
  });

  test('escapeUnquoted reads what MySQL writes, in quotes and out, and counts its lines', async () => {
    const input = { escape: '\\', escapeUnquoted: true, nullIf: '\\N' };
    const files = 'a,b\nx\\,y,\\N\n"p\\\r\nq\\,",\\\\\n\\"r\\\ns,\\d\nshort\n';
    expect(await read({ files, input, job: rejecting })).toMatchObject({
      text: 'a,b\n"x,y",\n"p\r\nq,",\\\n"""r\ns",\\d\n',
      lines: [7],
    });
  });

  test('nullIf holds for listed and unlisted columns that have none of their own', async () => {
    const input = {
      nullIf: ['NA', '-'],
      fields: [
        { name: 'n', type: 'integer' },
        { name: 'land', nullIf: '?' },
      ],
    };
    expect((await read({ files: 'n,land,x\n NA ,NA,-\n1,?,y\n', input })).text).toBe('n,land,x\n,NA,\n1,,y\n');
  });

  test('comment, skipLastLines and nullIf work in JSON Lines', async () => {
    const files = { 'a.jsonl': '# {"z":1}\n{"a":"-","b":"x"}\n# more\n{"rows":1}\n\x1a' };
    expect((await read({ files, input: { comment: '#', skipLastLines: 1, nullIf: '-' } })).text).toBe('a,b\n,x\n');
  });

  test.each([
    [{ escapeUnquoted: true }, /escapeUnquoted: needs an escape/],
    [{ recordLength: 4 }, /recordLength: has no meaning for csv/],
    [{ format: 'parquet', comment: '#' }, /comment: has no meaning for parquet/],
    [{ format: 'fixed', recordLength: 3, fields: [{ name: 'a', width: 4 }] }, /recordLength: is less than the widths/],
  ])('is refused in %j', (input, message) => {
    expect(() => jobOf({ name: 'x', inputs: { a: { path: 'a', ...input } }, output: { path: 'o' } })).toThrow(message);
  });
});

describe('records with no line ends', () => {
  const fields = [
    { name: 'n', width: 2, type: 'integer' },
    { name: 'item', width: 4, trim: 'right' },
  ];
  const input = { format: 'fixed', recordLength: 6, fields };
  const ROWS = 'n,item\n1,Tea\n2,Rice\n';

  test.each([
    ['as they are', '01Tea 02Rice'],
    ['after a byte order mark', '\ufeff01Tea 02Rice'],
    ['before a last line end and Ctrl-Z', '01Tea 02Rice\r\n\x1a'],
    [
      'under a header, between a leader and a trailer',
      'H     n item01Tea 02RiceT2    ',
      { header: true, leader: { match: '^H' }, trailer: { match: '^T(\\d)', count: 1 } },
    ],
    ['among comments and above a footer', '01Tea * note02RiceBye   \n', { comment: '*', skipLastLines: 1 }],
    [
      'in big-endian UTF-16',
      Buffer.from('\ufeff01Tea 02Rice', 'utf16le').swap16(),
      { encoding: 'utf-16', recordLength: 12 },
    ],
    ['packed', { 'a.dat.gz': gzipSync('01Tea 02Rice') }],
  ])('are read %s', async (_, files, more) => {
    expect((await read({ files, input: { ...input, ...more } })).text).toBe(ROWS);
  });

  test('are counted in stored bytes, and may hold line breaks', async () => {
    const files = Buffer.from('01Öl  02a\r\nb', 'latin1');
    expect((await read({ files, input: { ...input, encoding: 'latin1' } })).text).toBe('n,item\n1,Öl\n2,"a\r\nb"\n');
    expect((await read({ files: '01a\nb 02Rice0xSalt', input, job: rejecting })).lines).toEqual([3]);
  });

  test.each([
    ['a short last record', '01Tea 02Rice03S', input, /line 3: .*shorter than recordLength/],
    ['line ends after all', '01Tea \n02Rice\n', input, /remove recordLength/],
    ['a record separator in a value', '01T\x1ea ', input, /U\+001E/],
    ['no recordLength', 'n item01Tea 02Rice', { format: 'fixed', header: true, fields }, /set recordLength/],
  ])('fail the run for %s', async (_, files, options, message) => {
    expect((await read({ files, input: options, job: rejecting })).error).toMatch(message);
  });
});

test('a fixed-width line may lack whole fields under shortRows: pad, but not digits', async () => {
  const fields = [
    { name: 'a', width: 2 },
    { name: 'n', width: 3, type: 'integer' },
    { name: 'b', width: 2 },
  ];
  const files = 'x \ny 123\nz 12\n';
  expect((await read({ files, input: { format: 'fixed', fields } })).error).toContain('shortRows');
  const input = { format: 'fixed', fields, shortRows: 'pad' };
  expect(await read({ files, input, job: rejecting })).toMatchObject({ text: 'a,n,b\nx ,,\ny ,123,\n', lines: [3] });
});

test('a Ctrl-Z is dropped only at the very end', async () => {
  expect((await read({ files: `${CLEAN}\x1a` })).text).toBe(CLEAN);
  expect((await read({ files: 'a\nx\x1a\ny\x1a' })).text).toBe('a\nx\x1a\ny\n');
  expect((await read({ files: `${CLEAN}END\r\n\x1a`, input: { trailer: { match: '^END$' } } })).text).toBe(CLEAN);
});

test.each([
  ['a NUL in a header below a title', 'Stock\ns\0ku,item\n', { skipLines: 1 }],
  ['a big-endian mark under utf-16le', Buffer.from(`\ufeff${CLEAN}`, 'utf16le').swap16(), { encoding: 'utf-16le' }],
  ['a little-endian mark under utf-16be', Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), { encoding: 'utf-16be' }],
  ['a mark of UTF-16 under latin1', Buffer.from('\ufeff東', 'utf16le'), { encoding: 'latin1' }],
  ['a mark of UTF-32 under utf-16', Buffer.of(0xff, 0xfe, 0, 0, 0x61, 0, 0, 0), { encoding: 'utf-16' }],
])('%s fails the run, and names encoding', async (_, files, input) => {
  expect((await read({ files, input })).error).toContain('set encoding');
});

test('every member of a gzip file is read, whatever zeros follow it, and other bytes fail the run', async () => {
  const [first, second, zeros] = [gzipSync('sku,item\n7,Öl\n'), gzipSync('8,Tea\n'), Buffer.alloc(700)];
  const of = (...pieces) => read({ files: { 'a.csv.gz': Buffer.concat(pieces) } });
  expect((await of(first, zeros, second, zeros)).text).toBe(CLEAN);
  expect((await of(first, zeros, Buffer.from('8,Tea\n'))).error).toContain('damaged');
  expect((await of(first, zeros, second.subarray(0, -1))).error).toContain('cut short');
});
