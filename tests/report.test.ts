import { DOMParser, parseHTML } from 'linkedom';
import { expect, it } from 'vitest';
import { plotConfusion, serializeSvg } from '../src/report/plots';
import { formatViewsCsv } from '../src/report/tables';

it('keeps labels that look like formulas as text in a table', () => {
  const table = formatViewsCsv([{ name: '=1\n+2', category: '@SUM(A1)', object: '-2+3' }]);
  expect(table).toContain(`0,"'=1\n+2","'@SUM(A1)","'-2+3"`);
});

it('keeps labels that look like markup as text in a plot', () => {
  const label = '"><script>a&b</script>\x07';
  const views = [{ name: 'front', category: label, object: label }];
  const evaluation = { domain: 'objects', queries: views, gallery: views };
  const { document } = parseHTML('<html><body></body></html>');
  const svg = serializeSvg(plotConfusion(evaluation, { outcomes: [{ nearest: 0 }] }, 'category', { document }));
  expect(svg).not.toMatch(/<script|&b|\p{Cc}(?<![\n\t])/u);
  expect(svg).toMatch(/<svg[^>]*style="[^"]*background: ?white/);
  const texts = new DOMParser().parseFromString(svg, 'image/svg+xml').querySelectorAll('text');
  expect(texts.map(({ textContent }) => textContent.trim())).toContain('"><script>a&b</script>');
});
