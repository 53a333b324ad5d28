import { writeArrayBuffer } from 'geotiff';
import { expect } from 'playwright/test';
import { writeBag, writeDb3, writeMcap } from '../tests/support/recordings';
import { createHeader, createImage, createInfo } from '../tests/support/ros-messages';
import { button, dropFiles, getGalleryPanel, openEmpty, test, writeTestFile } from './support';

const SIZE = { width: 64, height: 48 };

/** A dome in metres, with nothing around it. */
function createDome(radius) {
  return new Float32Array(SIZE.width * SIZE.height).map((_, i) => {
    const distance = Math.hypot((i % SIZE.width) - 32, Math.floor(i / SIZE.width) - 24);
    return distance < radius ? 0.6 + 0.0001 * distance ** 2 : Number.NaN;
  });
}

function createMessages(radius, namespace = '') {
  return [
    {
      topic: `${namespace}/depth/camera_info`,
      type: 'CameraInfo',
      time: 1,
      message: createInfo(1, 'camera', 300, SIZE),
    },
    {
      topic: `${namespace}/depth/image`,
      type: 'Image',
      time: 1,
      message: createImage(createHeader(1), '32FC1', createDome(radius), SIZE),
    },
  ];
}

test('enrols depth from each kind of recording and from a TIFF, and asks which camera to read', async ({ page }) => {
  await openEmpty(page);
  await dropFiles(page, 'Add to gallery', [
    writeTestFile('first.bag', writeBag(createMessages(20))),
    writeTestFile('second.mcap', writeMcap(createMessages(21))),
    writeTestFile('third.db3', writeDb3(createMessages(22))),
    writeTestFile('fourth_depth.tiff', new Uint8Array(writeArrayBuffer(createDome(17), { ...SIZE }))),
    writeTestFile('camera.json', JSON.stringify({ fx: 300, fy: 300, cx: 31.5, cy: 23.5 })),
  ]);
  await expect(getGalleryPanel(page)).toContainText('4 objects, 4 views');

  const cameras = writeBag([...createMessages(18, '/head'), ...createMessages(19, '/wrist')]);
  await dropFiles(page, 'Add to gallery', [writeTestFile('robot.bag', cameras)]);
  await button(page, '/wrist/depth/image').click();
  await expect(getGalleryPanel(page)).toContainText('5 objects, 5 views');
});
