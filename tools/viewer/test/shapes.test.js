// Meshes, convex hulls, parts and models in Chromium, judged by the colours in the picture.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BoxGeometry } from 'three';

import { PROGRAM, Server, until } from '../../../proto/js/test/server.js';
import { launch, Visitor } from './visitor.js';

/** A PNG of one magenta pixel. */
const MAGENTA = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z/AfAAQAAf8iCjrwAAAAAElFTkSuQmCC';
const HUES = {
  magenta: ([r, g, b]) => r > 2 * g && b > 2 * g,
  green: ([r, g, b]) => g > 2 * r && g > 2 * b,
  amber: ([r, g, b]) => r > g && g > 1.4 * b,
  grey: ([r, g, b]) => Math.max(r, g, b) - Math.min(r, g, b) < 25 && g > 110,
};
/** The player's eye in the yard's axes, and the pixels that a metre takes at a metre from it. */
const EYE = [0, 1.65, 6];
const FOCAL_LENGTH = 360 / Math.tan((31 * Math.PI) / 180);

const stops = (x, z) => [
  { name: 'down', position: [x, 0.5, z] },
  { name: 'up', position: [x, 2.5, z], rotation_deg: [0, 45, 0] },
];
const pyramid = (half) => [[0, half, 0], ...[-half, half].flatMap((x) => [-half, half].map((z) => [x, -half, z]))];

const YARD = {
  name: 'yard',
  kind: 'structure',
  size: [30, 12, 30],
  interior: {
    colliders: [
      { position: [0, -0.25, 0], size: [30, 0.5, 30] },
      // It faces away from the player.
      {
        vertices: [
          [-4, 0, -4],
          [0, 0, -4],
          [-2, 6, -4],
        ],
        triangles: [[0, 2, 1]],
      },
      { position: [2, 2, -4], points: pyramid(1.5), orientation: { w: 0, x: 1, y: 0, z: 0 } },
    ],
    parts: [{ name: 'lift', colliders: [{ size: [1, 1, 1] }], stops: stops(-1.5, 1), speed: 3 }],
  },
};
const MAST_X = 3;
/** Its model is in units of half a metre. */
const MAST = {
  name: 'mast',
  kind: 'structure',
  size: [2, 8, 2],
  model: 'old mast.glb',
  data: { model_transform: { scale: 0.5 } },
  interior: {
    colliders: [{ position: [0, 2, 0], size: [0.2, 4, 0.2] }],
    parts: [{ name: 'flag', colliders: [{ size: [0.2, 0.2, 0.2] }], stops: stops(0, 1), speed: 3 }],
  },
};

/** A textured cube, a glowing one that is a part, and a zone around both that must not be drawn. */
function mastModel() {
  const cube = new BoxGeometry(2, 2, 2).toNonIndexed();
  const arrays = ['position', 'uv'].map((name) => Buffer.from(cube.getAttribute(name).array.buffer));
  const views = [...arrays, Buffer.from(MAGENTA, 'base64')];
  const binary = Buffer.concat(views);
  const json = JSON.stringify({
    asset: { version: '2.0' },
    scenes: [{ nodes: [0, 1, 2] }],
    nodes: [
      { name: 'Top-col', mesh: 0, translation: [0, 4, 0] },
      { name: 'PART_flag-convcol', mesh: 1, translation: [0, 1, 2] },
      { name: 'ZONE_near', mesh: 1, scale: [3, 9, 3] },
    ],
    meshes: [0, 1].map((material) => ({ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material }] })),
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }, { emissiveFactor: [0, 1, 0] }],
    textures: [{ source: 0 }],
    images: [{ bufferView: 2, mimeType: 'image/png' }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 36, type: 'VEC3', min: [-1, -1, -1], max: [1, 1, 1] },
      { bufferView: 1, componentType: 5126, count: 36, type: 'VEC2' },
    ],
    bufferViews: views.map(({ length }, i) => ({
      buffer: 0,
      byteOffset: Buffer.concat(views.slice(0, i)).length,
      byteLength: length,
    })),
    buffers: [{ byteLength: binary.length }],
  });
  const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
  const chunk = (type, bytes, padding) => {
    const padded = Buffer.concat([bytes, Buffer.alloc(-bytes.length & 3, padding)]);
    return Buffer.concat([words(padded.length), Buffer.from(type), padded]);
  };
  const body = Buffer.concat([chunk('JSON', Buffer.from(json), ' '), chunk('BIN\0', binary, 0)]);
  return Buffer.concat([Buffer.from('glTF'), words(2, 12 + body.length), body]);
}

function writeWorld(folder) {
  const spawn = (params) => ({ method: 'entity.spawn', params });
  const world = {
    classes: ['yard.json', MAST, { name: 'gem', kind: 'prop', size: [1, 1, 1], points: pyramid(0.5) }],
    players: { spawn: { class: 'character', frame: 'yard/interior', position: [0, 0.91, 6] } },
    commands: [
      spawn({ name: 'yard', class: 'yard', surface: { body: 'Earth', pad: 'Bay' } }),
      spawn({ name: 'mast', class: 'mast', frame: 'yard/interior', position: [MAST_X, 0, 0] }),
      spawn({ name: 'gem', class: 'gem', frame: 'yard/interior', position: [1, 0.5, 1] }),
    ],
  };
  mkdirSync(join(folder, 'art'));
  writeFileSync(join(folder, 'art', MAST.model), mastModel());
  writeFileSync(join(folder, 'yard.json'), JSON.stringify(YARD));
  writeFileSync(join(folder, 'world.json'), JSON.stringify(world));
}

async function colourAt(visitor, point) {
  const [x, y, z] = point.map((value, axis) => value - EYE[axis]);
  const clip = { x: 640 - (FOCAL_LENGTH * x) / z, y: 360 + (FOCAL_LENGTH * y) / z, width: 2, height: 2 };
  const png = [...(await visitor.looks({ clip }))];
  return visitor.page.evaluate(`createImageBitmap(new Blob([Uint8Array.from([${png}])])).then((picture) => {
    const context = new OffscreenCanvas(1, 1).getContext('2d');
    context.drawImage(picture, 0, 0);
    return [...context.getImageData(0, 0, 1, 1).data];
  })`);
}

async function seesAt(visitor, point, hue, isWanted = true) {
  let colour;
  const isSeen = async () => HUES[hue]((colour = await colourAt(visitor, point))) === isWanted;
  await until(`${point} is ${isWanted ? '' : 'not '}${hue}`, isSeen, 20000).catch((error) => {
    throw new Error(`${error.message}; it is ${colour}, after the faults [${visitor.faults}]`);
  });
}

test('a yard of shapes, parts and a model', async (context) => {
  const server = new Server();
  writeWorld(server.folder);
  await server.start('serve', 'world.json', '--assets', 'art');
  const browser = await launch();
  context.after(() => Promise.all([browser.close(), server.remove()]));
  const eve = await Visitor.arrive(browser, server, server.token('player', 'eve'));
  await eve.sees('#chain', 'yard/interior');
  await eve.hasTerrain();
  await eve.photograph('shapes');

  await context.test('a mesh shows from behind, and a convex hull is turned by its orientation', async () => {
    await seesAt(eve, [-2, 3, -4], 'grey');
    await seesAt(eve, [3, 3.3, -2.7], 'grey');
    await seesAt(eve, [-3.5, 5, -4], 'grey', false);
  });

  await context.test('a convex prop is not drawn as its box', async () => {
    await seesAt(eve, [1, 0.3, 1.35], 'amber');
    await seesAt(eve, [1.45, 0.9, 1], 'amber', false);
  });

  await context.test('a model is drawn at its scale, with its texture and its part, and without its zone', async () => {
    await seesAt(eve, [MAST_X + 0.3, 2, 0.5], 'magenta');
    await seesAt(eve, [MAST_X + 0.3, 0.5, 1.5], 'green');
    await seesAt(eve, [MAST_X, 3, 1], 'green', false);
  });

  await context.test('G sends the nearest part to its next stop', async () => {
    await seesAt(eve, [-1.5, 0.5, 1.5], 'amber');
    await eve.sees('#keys', 'Move lift to up');
    await eve.page.keyboard.press('g');
    await eve.sees('#events', 'The yard moved its lift to “up”.');
    await eve.sees('#keys', 'Move lift to down');
    await seesAt(eve, [-1.5, 2.5, 1.5], 'amber');
    await seesAt(eve, [-1.5, 0.5, 1.5], 'amber', false);
  });

  await context.test("a model's part moves with the part", async () => {
    const params = JSON.stringify({ entity: 'mast', part: 'flag', stop: 'up' });
    execFileSync(PROGRAM, ['ctl', 'part.move', params, '--server', server.address], { cwd: server.folder });
    await seesAt(eve, [MAST_X, 2.7, 1.5], 'green');
    await seesAt(eve, [MAST_X + 0.3, 0.5, 1.5], 'green', false);
    await eve.photograph('shapes-moved');
  });

  assert.deepEqual(eve.faults, []);
});
