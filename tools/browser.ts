import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright';
import { findBrowsers, findSoftwareDrivers } from '../src/node/drivers.ts';

/** Headless Chromium with WebGPU on SwiftShader. Without the Vulkan flags the device is lost once a canvas presents. */
export const BROWSER_LAUNCH = {
  executablePath: findBrowsers()[0] ?? chromium.executablePath(),
  args: [
    '--enable-unsafe-webgpu',
    '--use-webgpu-adapter=swiftshader',
    '--enable-features=Vulkan',
    '--use-vulkan=swiftshader',
    '--use-angle=swiftshader',
  ],
};

/** The same Chromium as most Linux desktops have it: with WebGL, but no WebGPU adapter. */
export const ADAPTERLESS_LAUNCH = { ...BROWSER_LAUNCH, args: ['--use-angle=swiftshader'] };

/** The Firefox that `.ci/run` installs, or else the one on the PATH. */
export function findFirefox(): string | undefined {
  const cacheDirectory = process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache');
  const directories = [join(cacheDirectory, 'cloudmatch/firefox/bin'), ...(process.env.PATH ?? '').split(delimiter)];
  return directories.map((directory) => join(directory, 'firefox')).find((path) => existsSync(path));
}

/** The manifest of the Vulkan driver that Firefox is tested on. */
export function findLavapipe(): string | undefined {
  return findSoftwareDrivers().find((manifest) => manifest.includes('lvp_icd'));
}
