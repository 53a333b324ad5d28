import {
  areSettingsEqual,
  DEFAULT_SETTINGS,
  formatSettingDifferences,
  resolveSettings,
  SETTINGS,
  type SettingName,
  VARIANTS,
} from '../../client';
import { UNITS } from '../../data/cloud';
import { InputError } from '../../data/errors';
import type { Domain } from '../../data/view';
import { changeSettings } from './galleries';
import { closeNoticesByTopic, showNotice } from './notices';
import { showDomain, waitUntilStarted } from './startup';
import { getState, reportProblems, type State, setDomainState, setState, useStore } from './state';
import { type AddressRequest, getStoredSettings, refreshGalleries, setAddressRequest } from './sync';

export const DOMAINS: Record<Domain, string> = { objects: 'Objects', places: 'Places' };
export const TABS: Record<State['tab'], string> = {
  recognise: 'Recognise',
  results: 'Results',
  play: 'Play',
  map: 'Map',
  evaluate: 'Evaluate',
  speed: 'Speed',
};

const SETTING_KEYS = Object.keys(SETTINGS) as SettingName[];
/** Browsers limit how often a page may change its address, and a slider changes a setting at every step. */
const WRITE_DELAY_MS = 100;

/** While the state follows the address, it passes through views that do not belong in the history. */
let pendingReadCount = 0;

/** Keeps the view, the gallery and the settings in the address's fragment, which no server sees. */
export function syncWithUrl(): void {
  let pending: ReturnType<typeof setTimeout> | undefined;
  void followUrl(false);
  window.addEventListener('popstate', () => followUrl(Boolean(history.state?.isVisited)));
  useStore.subscribe((state, before) => {
    if (formatFragment(state) === formatFragment(before)) return;
    clearTimeout(pending);
    const isSwitched = before.openGallery && state.openGallery?.id !== before.openGallery.id;
    if (isSwitched || state.domain !== before.domain || state.tab !== before.tab) {
      writeUrl('replaceState', before);
      writeUrl('pushState');
    } else pending = setTimeout(() => writeUrl('replaceState'), WRITE_DELAY_MS);
  });
}

/** Back and Forward change the gallery's settings as the user once did. A bookmark's settings are not stored. */
async function followUrl(isVisited: boolean): Promise<void> {
  const previous = getState();
  pendingReadCount++;
  const request = readUrl();
  const addressed = getState();
  setAddressRequest(request);
  // `startApp` follows the first call at once, and opens the gallery.
  await Promise.resolve();
  await waitUntilStarted();
  if (previous.engine.status === 'ready') await refreshGalleries();
  pendingReadCount--;
  const { openGallery, settings, tab, domain } = getState();
  // The user may have gone to another view meanwhile.
  writeUrl(tab === addressed.tab && domain === addressed.domain ? 'replaceState' : 'pushState');
  const stored = getStoredSettings();
  if (!openGallery || !stored) return;
  if (request.name !== undefined && request.name !== openGallery.name && !(isVisited && request.id === openGallery.id))
    reportProblems([`There is no gallery called ${request.name} here. ${openGallery.name} is open instead.`]);
  closeNoticesByTopic('address');
  if (areSettingsEqual(settings, stored)) return;
  if (isVisited && settings !== previous.settings) return changeSettings(settings);
  showNotice({
    topic: 'address',
    text: `The address overrides the gallery’s settings: ${formatSettingDifferences(settings, stored)}.`,
    action: { title: 'Use the gallery’s', run: () => setState({ settings: getStoredSettings() }) },
  });
}

function writeUrl(historyMethod: 'pushState' | 'replaceState', state = getState()): void {
  if (pendingReadCount > 0) return;
  const url = Object.assign(new URL(location.href), { hash: formatFragment(state) });
  history[historyMethod]({ ...(historyMethod === 'replaceState' && history.state), isVisited: true }, '', url);
}

/** An address that has any setting, or `settings=default`, has the defaults for the others, whatever the gallery's are. */
function formatFragment(state: State): string {
  const getFields = ({ domain, tab, units, settings, [state.domain]: { method } }: State): Record<string, unknown> => ({
    domain,
    tab,
    method,
    units,
    ...settings,
  });
  const defaults = getFields(useStore.getInitialState());
  const fields = Object.entries(getFields(state)).filter(([name, value]) => value !== defaults[name]);
  const { openGallery, settings } = state;
  if (openGallery && areSettingsEqual(settings, DEFAULT_SETTINGS)) fields.push(['settings', 'default']);
  if (openGallery)
    fields.push(['gallery', encodeURIComponent(openGallery.name.toWellFormed())], ['galleryId', openGallery.id]);
  return fields.map(([name, value]) => `${name}=${value}`).join('&');
}

/** A field that is not valid is reported, and keeps its default. */
function readUrl(): AddressRequest {
  const given = new URLSearchParams(location.hash.slice(1));
  const read = <T>(name: string, parse: (text: string) => T, defaultValue: T): T => {
    const text = given.get(name);
    try {
      return text === null ? defaultValue : parse(text);
    } catch (error) {
      reportProblems([`The address’s ${name} was ignored. ${(error as Error).message}.`]);
      return defaultValue;
    }
  };
  const initial = useStore.getInitialState();
  const domain = read('domain', (text) => parseKey(DOMAINS, text), initial.domain);
  const tab = read('tab', (text) => parseKey(TABS, text), initial.tab);
  const units = read('units', (text) => parseKey(UNITS, text), initial.units);
  const methods = Object.fromEntries(
    Object.entries(VARIANTS).filter(([, variant]) => variant.domain === domain),
  ) as typeof VARIANTS;
  const method = read('method', (text) => parseKey(methods, text.toLowerCase()), initial[domain].method);
  const settings = resolveSettings(
    Object.fromEntries(
      SETTING_KEYS.map((name) => [name, read(name, (text) => parseSetting(name, text), DEFAULT_SETTINGS[name])]),
    ),
  );
  const hasSettings = ['settings', ...SETTING_KEYS].some((name) => given.has(name));
  setState({ tab, units, ...(hasSettings && !areSettingsEqual(settings, getState().settings) && { settings }) });
  setDomainState({ method }, domain);
  if (domain !== getState().domain) showDomain(domain);
  const id = read('galleryId', Number, undefined);
  return { name: given.get('gallery') ?? undefined, id, settings: hasSettings ? settings : undefined };
}

function parseKey<Key extends string>(table: Record<Key, unknown>, text: string): Key {
  if (!Object.hasOwn(table, text)) throw new InputError(`It must be ${Object.keys(table).join(' or ')}`);
  return text as Key;
}

function parseSetting(name: SettingName, text: string): unknown {
  const { range: limits, choices } = SETTINGS[name];
  if (!limits && !choices) return parseKey({ true: 1, false: 0 }, text) === 'true';
  const value = choices?.find((option) => `${option}` === text) ?? (text.trim() === '' ? Number.NaN : Number(text));
  return resolveSettings({ [name]: value })[name];
}
