// Lists the programs that the tests need and this machine lacks. It installs nothing.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mayHaveGpu } from '../src/node/drivers.ts';
import { BROWSER_LAUNCH, findFirefox, findLavapipe } from './browser.ts';
import { findPython, PYTHON_MODULES } from './python.ts';

const isLinux = process.platform === 'linux';
const hasVulkanLoader = (): boolean => spawnSync('/sbin/ldconfig', ['-p']).stdout?.includes('libvulkan.so.1') ?? true;
const formatCondaCommand = (directory: string, name: string): string =>
  `micromamba create -p ~/.cache/cloudmatch/${directory} -c conda-forge ${name}`;

const missing = [
  !existsSync(BROWSER_LAUNCH.executablePath) && 'Chromium: apt install chromium, or npx playwright install chromium',
  isLinux && !hasVulkanLoader() && 'The Vulkan loader: apt install libvulkan1',
  !findFirefox() && `Firefox: put it on the PATH, or run ${formatCondaCommand('firefox', 'firefox')}`,
  !mayHaveGpu() && !findLavapipe() && `Lavapipe, for Firefox: ${formatCondaCommand('lavapipe', 'mesa-lavapipe')}`,
  !findPython() && `Python with its test tools: ${formatCondaCommand('python', `python ${PYTHON_MODULES.join(' ')}`)}`,
].filter(Boolean);

if (missing.length > 0) {
  console.error(['The tests need the following. On Debian, .ci/run installs all of it.', ...missing].join('\n  '));
  process.exitCode = 1;
}
