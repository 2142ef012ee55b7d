// Takes the pictures in docs/ from the demo, in Chromium: node tools/viewer/pictures.js [NAME...]
/* global document */
import { fileURLToPath } from 'node:url';

import { Server, until } from '../../proto/js/test/server.js';

process.env.VIEWER_QUALITY = 'high';
const { arrive, ask } = await import('./test/trip.js');
const { launch } = await import('./test/visitor.js');
const { drag, follow, longitudeOfNoon, pauseAfter, putOver } = await import('./test/staging.js');

const VIEWPORT = { width: 1440, height: 810 };
/** The scene is set in a small window, since every picture on the way there is drawn too. */
const REHEARSAL = { width: 400, height: 300 };
const JPEG_QUALITY = 84;

const spawn = (trip, params) => ask(trip, 'entity.spawn', params).id;

/** Puts an entity at an offset from another, in that one's axes, and moving with it. */
function spawnBeside(trip, host, params) {
  const id = spawn(trip, { ...params, frame: `${host}/interior` });
  return id;
}

/** Each sets its scene, and leaves the world paused. */
const SCENES = {
  async pad(trip) {
    const ada = await arrive(trip, 'player', 'pilot', { name: 'Yuri', viewport: REHEARSAL });
    await ada.sees('#account', 'Yuri');
    const surface = { body: 'Earth', latitude_deg: 24.5, longitude_deg: -44.49964 };
    spawn(trip, { class: 'corvette', owner: 'pilot', surface });
    const spot = { body: 'Earth', latitude_deg: 24.50021, longitude_deg: -44.49944, yaw_deg: 125 };
    ask(trip, 'player.spawn', { account: 'pilot', spawn: { surface: spot } });
    await pauseAfter(trip, 1);
    await drag(ada, 0, 8);
    return ada;
  },

  async fight(trip) {
    spawn(trip, { name: 'ship', class: 'corvette', frame: 'Earth', orbit: { altitude: 4e5 } });
    putOver(trip, 'ship', { body: 'Earth', latitude_deg: 10, longitude_deg: longitudeOfNoon(trip, 'Earth') - 45 }, 3e5);
    spawnBeside(trip, 'ship', { name: 'first', class: 'raider', position: [48, 2, -75] });
    spawnBeside(trip, 'ship', {
      name: 'second',
      class: 'raider',
      position: [75, 22, -45],
      rotation_deg: [-15, 110, 35],
    });
    const root = await arrive(trip, 'admin', 'root', { viewport: REHEARSAL });
    await follow(root, 'ship');
    await drag(root, -62, -8, -3);
    ask(trip, 'entity.control', { entity: 'ship', thrust: [0, 0, -1] });
    ask(trip, 'entity.control', { entity: 'second', thrust: [0, 0, -1] });
    await pauseAfter(trip, 0.3);
    ask(trip, 'entity.destroy', { entity: 'first' });
    await pauseAfter(trip, 0.4);
    return root;
  },

  async moon(trip) {
    spawn(trip, { name: 'ship', class: 'corvette', frame: 'Earth', orbit: { altitude: 4e5 } });
    putOver(trip, 'ship', { body: 'Moon', longitude_deg: longitudeOfNoon(trip, 'Moon') - 66 }, 30e3);
    const root = await arrive(trip, 'admin', 'root', { viewport: REHEARSAL });
    await follow(root, 'ship');
    await drag(root, 130, -8, -3);
    ask(trip, 'entity.control', { entity: 'ship', thrust: [0, 1, -0.5] });
    await pauseAfter(trip, 0.5);
    return root;
  },
};

async function photograph(browser, name) {
  const trip = { browser, server: await new Server().start('serve', 'demo'), visitors: [] };
  try {
    ask(trip, 'warp.set', { rate: 0 });
    const visitor = await SCENES[name](trip);
    await visitor.looks();
    await until('the ground has come', async () => !(await visitor.page.textContent('#waiting')));
    await visitor.hasTerrain();
    await visitor.page.evaluate(
      () => (document.getElementById('labels').hidden = document.body.dataset.panels === 'off'),
    );
    await visitor.page.setViewportSize(VIEWPORT);
    const path = fileURLToPath(new URL(`../../docs/${name}.jpg`, import.meta.url));
    await visitor.looks({ path, quality: JPEG_QUALITY });
    if (visitor.faults.length > 0) throw new Error(visitor.faults.join('\n'));
  } finally {
    for (const { page } of trip.visitors) await page.close();
    await trip.server.remove();
  }
}

const browser = await launch();
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SCENES))
    await photograph(browser, name);
} finally {
  await browser.close();
}
