import { existsSync, readFileSync } from 'node:fs';
import type { Browser, Page } from 'playwright';
import { sum } from '../../src/data/lists';
import { type Entry, getMainPath } from '../../src/formats/datasets/entry';
import { measureSeconds, type Timing } from '../timing';

type PageTiming = Omit<Timing, 'job'>;

const THROUGH = 'page, SwiftShader';
/** How long to wait for each step of starting, and for each of many clouds. */
const TIMEOUTS_MS = { start: 60_000, cloud: 5000 };

/**
 * From choosing files to the drawn best match. First one view and a query go into a new page, which compiles the shaders.
 * Then `entries` are added, which include that query, so the match changes once all are described and ranked.
 */
export async function timePage(firstView: Entry, entries: Entry[], method?: string): Promise<[PageTiming, PageTiming]> {
  // Loaded late, or their heap would lengthen each garbage collection of the other rows.
  const { chromium } = await import('playwright');
  const { preview } = await import('vite');
  const { BROWSER_LAUNCH } = await import('../../tools/browser');
  const server = await preview({ logLevel: 'error' });
  const browser = await chromium.launch(BROWSER_LAUNCH);
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(TIMEOUTS_MS.start);
    await page.goto(`${server.resolvedUrls?.local[0]}${method ? `#method=${method}` : ''}`);
    await page.getByRole('button', { name: 'Cancel' }).first().dispatchEvent('click');
    await page.getByRole('button', { name: 'Load the simulated demo' }).waitFor();

    const query = entries[entries.length >> 1];
    const cold = await measureWork(browser, page, async () => {
      await chooseFiles(page, 'Gallery', [firstView]);
      await page.getByText(', 1 view').waitFor();
      await chooseFiles(page, 'Queries', [query]);
      await waitForMatch(page, firstView);
    });
    page.setDefaultTimeout(TIMEOUTS_MS.start + TIMEOUTS_MS.cloud * entries.length);
    const warm = await measureWork(browser, page, async () => {
      await chooseFiles(page, 'Gallery', entries);
      await waitForMatch(page, query);
    });
    return [
      { ...cold.timing, first: cold.seconds },
      { ...warm.timing, warm: warm.seconds },
    ];
  } catch (error) {
    // The other rows have taken minutes, and remain valid.
    console.error(error);
    process.exitCode = 1;
    const failed = { through: THROUGH, note: 'failed' };
    return [failed, failed];
  } finally {
    await browser.close();
    await server.close();
  }
}

function chooseFiles(page: Page, panel: string, entries: Entry[]): Promise<void> {
  const input = page.getByRole('region', { name: panel, exact: true }).locator('input[multiple]');
  return input.first().setInputFiles(entries.map(getMainPath));
}

async function waitForMatch(page: Page, match: Entry): Promise<void> {
  await page.getByRole('figure', { name: 'Best match' }).getByText(match.name).first().waitFor();
  await page.getByRole('button', { name: 'Cancel' }).first().waitFor({ state: 'detached' });
  await page.evaluate(() => new Promise(requestAnimationFrame));
}

async function measureWork(
  browser: Browser,
  page: Page,
  work: () => Promise<void>,
): Promise<{ seconds: number; timing: PageTiming }> {
  const tasks = await page.evaluateHandle(() => {
    const durations: number[] = [];
    const observer = new PerformanceObserver((list) =>
      durations.push(...list.getEntries().map((task) => task.duration)),
    );
    observer.observe({ type: 'longtask' });
    return durations;
  });
  const seconds = await measureSeconds(work);
  const longest = Math.max(0, ...(await tasks.jsonValue()));
  // Browsers report only the tasks of over 50 ms.
  const note = `longest task ${longest > 0 ? Math.round(longest) : 'under 50'} ms`;
  return { seconds, timing: { through: THROUGH, peakBytes: await readPeakBytes(browser), note } };
}

/** The sum of the peaks of the browser's processes, where the system reports them. */
async function readPeakBytes(browser: Browser): Promise<number> {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
  const statuses = processInfo.map(({ id }) => `/proc/${id}/status`).filter((path) => existsSync(path));
  return sum(statuses.map((path) => 1024 * Number(readFileSync(path, 'utf8').match(/VmHWM:\s*(\d+)/)?.[1] ?? 0)));
}
