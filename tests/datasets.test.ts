import { describe, expect, it } from 'vitest';
import { listDataset } from '../src/formats/datasets/listing';
import { parseTable } from '../src/formats/datasets/table';
import { splitByHeight } from '../src/formats/datasets/washington';

const TABLE = 'cloud,category,object,split\nclouds/a.pcd,mug,red,gallery\nclouds/b.pcd,mug,red,query\n';
const parseText = (text) => parseTable(Buffer.from(text), 'set/objects.csv');
const listPaths = (paths) => listDataset(paths, '.', async () => Buffer.from(TABLE));
const formatLabels = ({ entries }) => entries.map(({ category, object, name }) => `${category}/${object}/${name}`);

describe('tables', () => {
  it('give paths relative to themselves', () => {
    expect(parseText(TABLE)[1]).toEqual({
      name: 'b',
      files: { cloud: 'set/clouds/b.pcd' },
      uncategorized: false,
      category: 'mug',
      object: 'red',
      split: 'query',
      domain: 'objects',
    });
  });

  it.each([
    TABLE.replaceAll(',', ';'),
    TABLE.replaceAll(',', '\t'),
    TABLE.replaceAll(',', ' , '),
    TABLE.replaceAll('/', '\\'),
    TABLE.replaceAll('\n', '\r\n\r\n,,,\r\n'),
    TABLE.replace('cloud,category', 'Cloud,CATEGORY').replace('gallery', 'Train'),
    TABLE.replace('mug,red,query', 'MUG,Red,Query'),
    `\ufeff${TABLE}`,
    `My objects, 2nd try\n\n${TABLE.replaceAll(',', ';')}`,
  ])('read the same when saved as %j', (text) => {
    expect(parseText(text)).toEqual(parseText(TABLE));
  });

  it.each([
    [TABLE.replace('query', 'maybe'), 'line 3 has the split "maybe"'],
    [TABLE.replace('query', ''), 'line 3: give every row a split, or none'],
    [TABLE.replace('red', ''), 'line 2 has no object'],
    [TABLE.replace('red', 'red, large'), 'line 2 has more cells'],
    [TABLE.replace('red', '"red'), 'line 2 has a quotation mark'],
    [Buffer.from(TABLE.replace('red', 'röd'), 'latin1'), 'line 2 is not UTF-8'],
    ['a,b,c\n1,2,3', 'no header row'],
  ])('report the error in %j', (text, cause) => {
    expect(() => parseText(text)).toThrow(cause);
  });
});

describe('a listing of files', () => {
  it('names views by their directories, and skips other files in them', async () => {
    const listing = await listPaths([
      'set/mug/red/10.pcd',
      'set/mug/red/9.PCD',
      'set/README.md',
      'set/mug/red/._9.pcd',
      'cap/1.pcd',
      'loose.pcd',
      'flat/food_box_2_1_41.pcd',
    ]);
    expect(formatLabels(listing)).toEqual([
      'cap/cap/1',
      'food_box/food_box_2/food_box_2_1_41',
      'loose/loose/loose',
      'mug/red/9',
      'mug/red/10',
    ]);
    expect(listing.problems).toEqual([]);
  });

  it('takes splits from directories, and Washington’s names over a directory that mixes objects', async () => {
    const listing = await listPaths([
      'scans/clouds/apple_1_1_1.pcd',
      'scans/clouds/ball_1_1_1.pcd',
      'set/test/mug/2.pcd',
      'set/train/mug/1.pcd',
    ]);
    expect(formatLabels(listing)).toEqual([
      'apple/apple_1/apple_1_1_1',
      'ball/ball_1/ball_1_1_1',
      'set/mug/2',
      'set/mug/1',
    ]);
    expect(listing.entries.map(({ split }) => split)).toEqual([undefined, undefined, 'query', 'gallery']);
  });

  it('treats a directory called gallery as a name if there is no query directory', async () => {
    const listing = await listPaths(['museum/gallery/1.pcd', 'museum/hall/1.pcd']);
    expect(listing.entries).toMatchObject([
      { object: 'gallery', split: undefined },
      { object: 'hall', split: undefined },
    ]);
  });

  it('lists only the rows of objects.csv in its directory', async () => {
    const listing = await listPaths([
      'set/objects.csv',
      'set/other.csv',
      'set/clouds/a.pcd',
      'set/unlisted.pcd',
      'beside/c.pcd',
    ]);
    expect(formatLabels(listing)).toEqual(['mug/red/a', 'mug/red/b', 'beside/beside/c']);
  });

  it.each([
    ['1.color.png', '1.depth.png', '2.color.png', '2.depth.png'],
    ['rgb/1.jpg', 'depth/1.png', 'rgb/2.jpg', 'depth/2.png'],
    ['a_1.png', 'a_1_depth.png', 'a_2.png', 'a_2_depth.png'],
    ['RGB_1.png', 'Depth_1.png', 'RGB_2.png', 'Depth_2.png'],
  ])('pairs %s with %s, under the nearest camera', async (...names) => {
    const paths = names.map((name) => `mug/red/${name}`);
    const { entries } = await listPaths([...paths, 'camera.json', 'mug/camera.json']);
    expect(entries).toMatchObject(
      [0, 2].map((i) => ({
        object: 'red',
        files: { color: paths[i], depth: paths[i + 1], camera: 'mug/camera.json' },
      })),
    );
  });

  it('reports a colour image without depth', async () => {
    const { entries, problems } = await listPaths(['photo.jpg', 'a.pcd']);
    expect(entries).toHaveLength(1);
    expect(problems).toMatchObject([{ path: 'photo.jpg', detail: expect.stringContaining('no depth image') }]);
  });
});

it('splits Washington’s videos by camera height, at every nth frame', () => {
  const entries = ['cap_1_1_1', 'cap_1_1_2', 'cap_1_2_1', 'cap_1_2_6', 'cap_1_4_11'].map((name) => ({ name }));
  expect(splitByHeight(entries, 5).map(({ name, split }) => `${name} ${split}`)).toEqual([
    'cap_1_1_1 gallery',
    'cap_1_2_1 query',
    'cap_1_2_6 query',
    'cap_1_4_11 gallery',
  ]);
  expect(() => splitByHeight([{ name: 'mug' }], 5)).toThrow('needs names like');
});
