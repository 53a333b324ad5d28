import { pipeline } from 'node:stream/promises';
import type { Command } from 'commander';
import { withErrorContext } from '../../data/errors';
import { withDiskErrors } from '../../node/disk';
import { openEngine } from '../../node/index';
import { formatLine, splitLines } from '../json-lines';
import { handleRequest, type Session } from '../requests';
import { printDiagnostic } from '../terminal';

const HELP = `
Each line of standard input is a JSON request, and gets one line of JSON on standard output:
  {"id": 1, "command": "recognize", "cloud": "query.pcd", "top": 3}
  {"id": 2, "command": "detect", "color": "c.png", "depth": "d.png", "camera": "kinect"}
  {"id": 3, "command": "locate", "color": "c.png", "depth": "d.png", "camera": "kinect"}
  {"id": 4, "command": "enroll", "cloud": "front.pcd", "object": "blue mug"}
  {"id": 5, "command": "track", "color": "c.png", "depth": "d.png", "stamp": {"sec": 7, "nanosec": 0}}
  {"id": 6, "command": "list"}
  {"id": 7, "command": "remove", "object": "blue mug"}
A bad request gets {"id", "error"}. The server stops when its input ends or its output is closed.`;

export function defineCommand(command: Command): void {
  command
    .requiredOption('--gallery <file>', 'the gallery, which the first enrolment creates if necessary')
    .option('--json', 'has no effect: answers are always JSON')
    .addHelpText('after', HELP)
    .action(serveRequests);
}

async function serveRequests(options: { gallery: string }): Promise<void> {
  const engine = await openEngine({ onDiagnostic: printDiagnostic });
  try {
    const session: Session = { gallery: await engine.openGallery(options.gallery), trackers: new Map() };
    async function* handleLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
      for await (const line of splitLines(chunks)) {
        const response = await handleRequest(line, session);
        if (response) yield formatLine(response);
      }
    }
    await withErrorContext('standard input or output', () =>
      withDiskErrors(() => pipeline(process.stdin, handleLines, process.stdout).catch(ignoreClosedOutput)),
    );
  } finally {
    await engine.close();
  }
}

/** A client that closes the server's output needs no more responses. */
function ignoreClosedOutput(error: NodeJS.ErrnoException): void {
  if (error.code !== 'EPIPE' && error.code !== 'ECONNRESET') throw error;
}
