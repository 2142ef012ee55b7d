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
const REHEARSAL = { width: 700, height: 400 };
const JPEG_QUALITY = 84;

const spawn = (trip, params) => ask(trip, 'entity.spawn', params).id;

/** In metres from the middle of the demo's pad. */
function onPad(east, north, yaw_deg = 0) {
  const METRES_A_DEGREE = { east: 101180, north: 111195 };
  const [latitude_deg, longitude_deg] = [24.5 + north / METRES_A_DEGREE.north, -44.5 + east / METRES_A_DEGREE.east];
  return { body: 'Earth', latitude_deg, longitude_deg, yaw_deg };
}

/** Each sets its scene, and returns the visitor who sees it. */
const SCENES = {
  async pad(trip) {
    ask(trip, 'warp.set', { rate: 1 });
    const yuri = await arrive(trip, 'player', 'yuri', { name: 'Yuri', viewport: REHEARSAL });
    await yuri.sees('#game', 'Get a ship');
    await yuri.page.keyboard.press('n');
    await yuri.sees('#guide', 'ramp');
    // He comes back to a fresh log.
    await yuri.page.close();
    ask(trip, 'player.spawn', { account: 'yuri', spawn: { surface: onPad(56, 22, 128) } });
    const back = await arrive(trip, 'player', 'yuri', { name: 'Yuri', viewport: REHEARSAL });
    await back.sees('#guide', 'ramp');
    await back.looks();
    await drag(back, 0, 9);
    return back;
  },

  async fight(trip) {
    spawn(trip, { name: 'ship', class: 'corvette', frame: 'Earth', orbit: { altitude: 4e5 } });
    const over = { body: 'Earth', latitude_deg: 10, longitude_deg: longitudeOfNoon(trip, 'Earth') - 50, yaw_deg: 180 };
    putOver(trip, 'ship', over, 3e5);
    ask(trip, 'door.set', { entity: 'ship', door: 'ramp', open: false });
    const raider = { class: 'raider', frame: 'ship/interior' };
    spawn(trip, { ...raider, name: 'first', position: [-3, 3, -85] });
    spawn(trip, { ...raider, name: 'second', position: [44, 14, -30], rotation_deg: [-5, 112, 40] });
    const root = await arrive(trip, 'admin', 'root', { viewport: REHEARSAL });
    await follow(root, 'ship');
    await drag(root, -40, -5, -2);
    for (const entity of ['ship', 'second']) ask(trip, 'entity.control', { entity, thrust: [0, 0, -1] });
    await pauseAfter(trip, 0.3);
    ask(trip, 'entity.destroy', { entity: 'first' });
    await pauseAfter(trip, 0.35);
    for (const entity of ['second', 'ship']) {
      ask(trip, 'weapon.fire', { entity, weapon: 'cannon' });
      await pauseAfter(trip, 0.02);
    }
    return root;
  },

  async map(trip) {
    const root = await arrive(trip, 'admin', 'root', { name: 'Flight', viewport: REHEARSAL });
    await root.click('Map');
    ask(trip, 'warp.set', { rate: 1e4, until: 12000 });
    await until('the courier is on its way', () => ask(trip, 'world.get').time >= 12000);
    await root.find('courier');
    await root.sees('#queue', 'm/s');
    return root;
  },

  async moon(trip) {
    spawn(trip, { name: 'ship', class: 'corvette', frame: 'Earth', orbit: { altitude: 4e5 } });
    ask(trip, 'door.set', { entity: 'ship', door: 'ramp', open: false });
    putOver(trip, 'ship', { body: 'Moon', longitude_deg: longitudeOfNoon(trip, 'Moon') - 68, latitude_deg: 4 }, 40e3);
    const root = await arrive(trip, 'admin', 'root', { viewport: REHEARSAL });
    await follow(root, 'ship');
    await drag(root, 125, -12, -2);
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
