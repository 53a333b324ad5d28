// Lints the Python client, and runs its tests against the built server.
import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { projectRay } from '../src/data/frame';
import { viewAsBytes } from '../src/data/lists';
import { applyPose } from '../src/data/pose';
import { createTableShot, listRoomShots } from '../src/simulation/demo';
import { renderRooms } from '../src/simulation/room';
import { getViewpoint, renderTable } from '../src/simulation/turntable';
import { computeModelPose } from '../src/simulation/video';
import { readExamples } from '../tools/examples';
import { findPython } from '../tools/python';
import { createDirectory } from './support/directories';
import { gpu } from './support/gpu';

const python = findPython();

function runModule(line, env = {}) {
  const options = { cwd: 'python', env: { ...process.env, ...env }, encoding: 'utf8' } as const;
  const { status, stdout, stderr } = spawnSync(python, ['-m', ...line.split(' ')], options);
  expect(status, stdout + stderr).toBe(0);
  return stdout;
}

it.each(['ruff check', 'ruff format --check', 'mypy'])('passes %s', (line) => void runModule(line));

it("lints the manual's ROS 2 node", () => {
  const directory = createDirectory({ 'node.py': readExamples('docs/tracking.md', 'python')[0].code });
  runModule(`ruff check --config pyproject.toml ${directory}`);
});

it('passes pytest', async () => {
  const shot = createTableShot(10, ['polka dot mug', 0, 0], ['tea box', 0.16, 0]);
  const [table, [room]] = await gpu.run((scope) =>
    Promise.all([renderTable(scope, shot), renderRooms(scope, listRoomShots([0]).slice(0, 1))]),
  );
  const [mug] = shot.models;
  const [x, y, z] = applyPose(computeModelPose(mug, getViewpoint({ ...shot, ...mug })), [0, 0.04, 0.03]);
  const files = { 'mug-pixel.json': JSON.stringify(projectRay(table.camera, x / z, y / z).map(Math.round)) };
  for (const [name, { width, height, camera, colors, depth }] of Object.entries({ table, room })) {
    files[`${name}.json`] = JSON.stringify({ width, height, camera });
    files[`${name}.color`] = colors;
    files[`${name}.depth`] = viewAsBytes(depth);
  }
  expect(runModule('pytest --quiet', { CLOUDMATCH_FRAMES: createDirectory(files) })).toMatch(/\b6 passed/);
});
