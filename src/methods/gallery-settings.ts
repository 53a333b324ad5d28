import type { GallerySettings } from '../data/gallery';
import { DEFAULT_SETTINGS, resolveSettings, SETTINGS, type SettingName, type Settings } from './settings';

/** The settings that the user gave, else the gallery's, else the defaults. */
export function mergeSettings(gallery: GallerySettings, given: Partial<Settings> = {}): Settings {
  const entries = Object.entries(given).filter(([, value]) => value !== undefined);
  return resolveSettings({ ...gallery, ...Object.fromEntries(entries) });
}

/** A gallery stores only the settings that differ from the defaults, so that it follows later changes to those. */
export function getNonDefaultSettings(settings: Settings): GallerySettings {
  return Object.fromEntries(
    Object.entries(settings).filter(([name, value]) => value !== DEFAULT_SETTINGS[name as SettingName]),
  );
}

export function areSettingsEqual(a: Settings, b: Settings): boolean {
  return (Object.keys(a) as SettingName[]).every((name) => a[name] === b[name]);
}

/** Lists the settings in which `settings` differ from `others`, as `Seed 2 instead of 0`. */
export function formatSettingDifferences(settings: Settings, others: Settings): string {
  return (Object.keys(SETTINGS) as SettingName[])
    .filter((name) => settings[name] !== others[name])
    .map((name) => `${SETTINGS[name].title} ${settings[name] ?? 'default'} instead of ${others[name] ?? 'default'}`)
    .join(', ');
}
