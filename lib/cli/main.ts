#!/usr/bin/env node
// Declares the commands. Each loads its code only when it is called.
import { Command, CommanderError, InvalidArgumentError } from 'commander';
import { version } from '../../package.json';
import { EXIT, report } from './exit';
import { withInputFlag, withJobFlags } from './job-flags';

const program = new Command('catena')
  .description('Batch transforms on object storage')
  .version(version)
  .showHelpAfterError('(--help shows how to call it)')
  .exitOverride();

function command(name: string, description: string, ...examples: string[]): Command {
  const text = examples.map((example) => `  catena ${name} ${example}`).join('\n');
  return program.command(name).description(description).addHelpText('after', `\nExamples:\n${text}`);
}

const exitWith = (exitCode: number) => {
  process.exitCode = exitCode;
};

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('It must be a whole number, from 1.');
  return Number(text);
}

withInputFlag(
  withJobFlags(
    command(
      'run',
      'run a job, unless the same run is already done',
      'orders.yaml',
      'orders.yaml --input orders=march.csv --output -',
      'orders.yaml --root s3://my-bucket --param region=us --json',
    ),
  ),
)
  .option('--output <path>', 'writes the parts to this folder; "-" streams them to standard output and stores nothing')
  .option('--json', 'prints the manifest, and only it, on standard output')
  .option('--force', 'makes a new run even if the same one is done')
  .action(async (job, flags) => exitWith(await (await import('./run')).run(job, flags)));

withJobFlags(
  command('runs', "list a job's runs, or show one", 'orders.yaml --root s3://my-bucket', 'orders.yaml 3fa9 --json'),
)
  .argument('[run]', "a run's id, or its start")
  .option('--limit <count>', 'lists this many, the latest first', positiveInteger, 20)
  .option('--json', 'prints the manifests')
  .action(async (job, run, flags) => exitWith(await (await import('./runs')).runs(job, run, flags)));

command('verify', "check a run's parts against their sizes and checksums", '_manifests/orders/RUN.json')
  .argument('<manifest>', 'a path, or an s3:// URL')
  .action(async (manifest) => exitWith(await (await import('./verify')).verify(manifest)));

// A reader that has seen enough closes the pipe, which is no fault.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') process.once('exit', () => exitWith(Number(process.exitCode) || EXIT.failed));
  });
}
// The SDK warns of Node versions that its later releases will need. The release in this bundle is fixed.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) exitWith(error.exitCode === 0 ? EXIT.done : EXIT.wrongCall);
  else exitWith(report(error));
}
