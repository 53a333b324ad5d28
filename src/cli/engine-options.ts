import { type Command, Option } from 'commander';
import type { Domain } from '../data/view';
import type { RankOptions } from '../engine/api';
import { DEFAULT_SETTINGS, resolveSettings, SETTING_NAMES, SETTINGS, type Settings } from '../methods/settings';
import { listMethods, parseMethods } from '../methods/table';
import { parsePositiveInteger } from './options';
import { toKebabCase } from './terminal';

const DEFAULT_MATCH_COUNT = 5;

export function formatMethodHelp(domain: Domain): string {
  const [first, ...others] = listMethods(domain);
  return `${first} (the default), or ${others.join(', ')}`;
}

/** A gallery's settings replace the defaults, so a setting that the user does not give has no value. */
export function addSettingOptions(command: Command, domain: Domain): void {
  command.optionsGroup(`Settings of the paper's methods for ${domain}:`);
  for (const name of SETTING_NAMES[domain]) {
    const flag = toKebabCase(name);
    const { help, choices = [] } = SETTINGS[name];
    const defaultValue = DEFAULT_SETTINGS[name];
    const text = defaultValue === null ? help : `${help} (default: ${defaultValue})`;
    if (typeof defaultValue === 'boolean') command.option(`--${flag}`, text).option(`--no-${flag}`, 'Turn that off');
    else if (typeof defaultValue === 'string')
      command.addOption(new Option(`--${flag} <name>`, text).choices(choices.map(String)));
    else command.option(`--${flag} <number>`, text, (value) => Number(value || Number.NaN));
  }
}

export interface RankingOptions extends Partial<Settings> {
  json?: boolean;
  gallery: string;
  method?: string;
  top?: number;
}

export function addRankingOptions(command: Command, domain: Domain): void {
  command
    .requiredOption('--gallery <file>', 'the gallery')
    .option('--method <method>', formatMethodHelp(domain))
    .option(
      '--top <count>',
      `how many matches to list (default: ${DEFAULT_MATCH_COUNT}, or all with --json)`,
      parsePositiveInteger,
    );
}

/** The settings among a command's options. */
export function pickSettings(options: Partial<Settings>): Partial<Settings> {
  return Object.fromEntries(Object.entries(options).filter(([name]) => Object.hasOwn(SETTINGS, name)));
}

/** Validates the method and the settings, so that an error in them comes before any file is read. */
export function getRankingOptions<Method>(options: RankingOptions, domain: Domain): RankOptions<Method> {
  const { method, json, top = json ? undefined : DEFAULT_MATCH_COUNT } = options;
  parseMethods(method ? [method] : [], domain);
  resolveSettings(options);
  return { method: method as Method, top, settings: pickSettings(options) };
}
