import { readFileSync } from 'node:fs';

/** A Markdown page's fenced blocks in one language. A comment after a line that prints says what that prints. */
export function readExamples(page: string, language: string): { code: string; printed: string[] }[] {
  const blocks = readFileSync(page, 'utf8').matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'));
  return [...blocks].map(([, code]) => ({
    code,
    printed: [...code.matchAll(/^\s*(?:console\.log|print)\(.*(?:\/\/|#) (.*)$/gm)].map(([, line]) => line),
  }));
}
