import type { Command } from 'commander';

/** The flags of every command that takes a job file. */
export interface JobFlags {
  readonly root?: string;
  readonly input?: readonly string[];
  readonly output?: string;
  readonly param?: readonly string[];
  readonly params?: string;
}

const collect = (value: string, earlier: readonly string[] = []) => [...earlier, value];

export const withJobFlags = (command: Command): Command =>
  command
    .argument('<job>', 'the job file, YAML or JSON')
    .option('--root <folder>', "where relative paths start: a folder or s3://bucket/prefix (default: the job file's)")
    .option('--param <name=value>', 'sets a parameter; repeat it for more', collect)
    .option('--params <file>', 'reads parameters from a YAML or JSON file');

export const withInputFlag = (command: Command): Command =>
  command.option('--input <name=path>', "reads this path or glob in place of the input's own; repeatable", collect);
