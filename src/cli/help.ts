import type { Command } from 'commander';

/** Ends a command's help with some lines to try, each given without the program's name. */
export function addExamples(command: Command, ...lines: string[]): void {
  command.addHelpText('after', ['\nExamples:', ...lines.map((line) => `  cloudmatch ${line}`)].join('\n'));
}
