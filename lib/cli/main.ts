#!/usr/bin/env node
import { Command } from 'commander';

await new Command('catena').description('Batch transforms on object storage').parseAsync();
