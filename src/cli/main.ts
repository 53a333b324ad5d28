#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { GpuError, InputError, serializeError } from '../data/errors';
import { addExamples } from './help';
import { EXIT_BAD_INPUT, printDiagnostic } from './terminal';

type CommandRow = [summary: string, load: () => Promise<{ defineCommand(command: Command): void }>];

const COMMANDS: Record<string, Record<string, CommandRow>> = {
  'Recognising:': {
    demo: ['try it out, on simulated or public data', () => import('./commands/demo')],
    ui: ['open the page in any browser, with the engine in this process', () => import('./commands/ui')],
    enroll: ['add views to a gallery, creating it if need be', () => import('./commands/enroll')],
    recognize: ['name objects that are cut out', () => import('./commands/recognize')],
    detect: ['find and name the objects in an uncut frame or cloud', () => import('./commands/detect')],
    locate: ['name the place that a frame shows', () => import('./commands/locate')],
    track: ['follow objects through a recording or live ROS topics', () => import('./commands/track')],
    serve: ['answer JSON requests, a line each, with the gallery kept loaded', () => import('./commands/serve')],
    gallery: ['list, relabel, remove and merge the views of a gallery', () => import('./commands/gallery')],
  },
  'Files and studies:': {
    inspect: ['say what a cloud or frame holds', () => import('./commands/inspect')],
    convert: ['write a cloud or frame as PCD or PLY', () => import('./commands/convert')],
    describe: ['write normals, keypoints and descriptors as .npy files', () => import('./commands/describe')],
    evaluate: ['measure accuracy on a labelled data set', () => import('./commands/evaluate')],
  },
};

const program = new Command('cloudmatch')
  .description('Recognise objects and places in point clouds and RGB-D frames.')
  .version(version)
  .showSuggestionAfterError(false)
  .exitOverride();
addExamples(
  program,
  'demo',
  'enroll my-objects --gallery my.gallery',
  'recognize query.pcd --gallery my.gallery',
  'detect --color c.png --depth d.png --camera kinect --gallery my.gallery',
  'help enroll',
);

// Only the command that is asked for is loaded, so that help and small jobs start at once.
const requestedCommand = process.argv.slice(2).find((word) => word !== 'help' && !word.startsWith('-'));
for (const [heading, commands] of Object.entries(COMMANDS)) {
  program.commandsGroup(heading);
  for (const [name, [summary, load]] of Object.entries(commands)) {
    const command = program.command(name).description(summary);
    if (name === requestedCommand) (await load()).defineCommand(command);
  }
}
program.helpCommand('help [command]', "show a command's options and examples");

// Past the limit of a file's size, a write should fail with a message, not kill the process.
process.on('SIGXFSZ', () => undefined);
// A reader such as `head` may close the output early. A command that listens for errors too reports the others itself.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE' && process.stdout.listenerCount('error') === 1) throw error;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_BAD_INPUT;
  } else if (error instanceof InputError || error instanceof GpuError) {
    printDiagnostic(serializeError(error));
    process.exitCode = error instanceof InputError ? EXIT_BAD_INPUT : 1;
  } else {
    throw error;
  }
}
