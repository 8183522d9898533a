import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { SpillFile } from '../steps/step';

/** A run's temporary files. Each loses its name as soon as it is open, so not even a kill can leave one behind. */
export class SpillFiles {
  private readonly open = new Set<SpillFile>();

  constructor(private readonly folder = tmpdir()) {}

  create(): SpillFile {
    const path = join(this.folder, `catena-${randomUUID()}`);
    const descriptor = openSync(path, 'wx+', 0o600);
    unlinkSync(path);
    const file: SpillFile = {
      append: (bytes) => writeFileSync(descriptor, bytes),
      read: (into, position) => readSync(descriptor, into, 0, into.length, position),
      discard: () => {
        if (this.open.delete(file)) closeSync(descriptor);
      },
    };
    this.open.add(file);
    return file;
  }

  discardAll(): void {
    for (const file of this.open) file.discard();
  }
}
