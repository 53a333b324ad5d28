import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const BROWSERS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const BROWSER_DIRECTORIES = ['/usr/lib/chromium', '/usr/lib64/chromium-browser', '/opt/google/chrome'];

/** Browsers on the PATH that are built on Chromium. */
export function findBrowsers(): string[] {
  const directories = (process.env.PATH ?? '').split(delimiter);
  return BROWSERS.flatMap((name) => directories.map((directory) => join(directory, name))).filter((path) =>
    existsSync(path),
  );
}

/** On Linux a GPU shows as a device file. Elsewhere only Dawn can tell. */
export function mayHaveGpu(): boolean {
  return (
    process.platform !== 'linux' ||
    ['/dev/nvidiactl', '/dev/dxg'].some(existsSync) ||
    listEntries('/dev/dri', 'render').length > 0
  );
}

export function hasAvx512(): boolean {
  return existsSync('/proc/cpuinfo') && /\bavx512bw\b/.test(readFileSync('/proc/cpuinfo', 'utf8'));
}

/** Manifests of software Vulkan drivers, fastest first. */
export function findSoftwareDrivers(): string[] {
  const cache = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const prefixes = [join(cache, 'cloudmatch', 'lavapipe'), process.env.CONDA_PREFIX ?? [], '/usr'].flat();
  const lavapipe = prefixes
    .flatMap((prefix) => listEntries(join(prefix, 'share/vulkan/icd.d'), 'lvp_icd'))
    .filter(isRecent);

  const playwright = process.env.PLAYWRIGHT_BROWSERS_PATH ?? join(cache, 'ms-playwright');
  const browserDirectories = [
    ...findBrowsers().map((path) => dirname(realpathSync(path))),
    ...BROWSER_DIRECTORIES,
    ...listEntries(playwright, 'chromium').flatMap((release) => listEntries(release, 'chrome')),
  ];
  const swiftShader = browserDirectories.flatMap((directory) => listEntries(directory, 'vk_swiftshader_icd.json'));
  return [...new Set([...lavapipe, ...swiftShader])];
}

/** Dawn refuses old releases of lavapipe, such as Debian 12's, with a long warning. */
function isRecent(manifest: string): boolean {
  return !/"api_version":\s*"1\.[0-3]\./.test(readFileSync(manifest, 'utf8'));
}

function listEntries(directory: string, prefix: string): string[] {
  try {
    return readdirSync(directory)
      .filter((name) => name.startsWith(prefix))
      .map((name) => join(directory, name));
  } catch {
    return [];
  }
}
