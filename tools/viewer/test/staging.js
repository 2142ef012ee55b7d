// Sets a scene: where things are, the time, and the camera.
import { until } from '../../../proto/js/test/server.js';
import { ask } from './trip.js';

/** Of the mouse, in the first-person view. */
const DEGREES_A_PIXEL = 0.14;

/** All that is seen goes by the world's time, so a pause holds it however slowly it is drawn. */
export async function pauseAfter(trip, seconds) {
  const end = ask(trip, 'world.get').time + seconds;
  ask(trip, 'warp.set', { rate: Math.min(seconds / 2, 1) });
  await until('that time has passed', () => ask(trip, 'world.get').time >= end);
  ask(trip, 'warp.set', { rate: 0 });
}

/** Level, and at rest over the ground. */
export function putOver(trip, entity, surface, height) {
  const frame = `${surface.body}/fixed`;
  ask(trip, 'entity.teleport', { entity, surface });
  const { position, orientation } = ask(trip, 'entity.get', { entity, frame });
  const raised = position.map((value) => value * (1 + height / Math.hypot(...position)));
  if (height > 0) ask(trip, 'entity.teleport', { entity, frame, position: raised, orientation });
}

export function longitudeOfNoon(trip, body) {
  const { id: entity } = ask(trip, 'entity.spawn', { frame: 'Sun', position: [0, 1e9, 0] });
  const [x, , z] = ask(trip, 'entity.get', { entity, frame: `${body}/fixed` }).position;
  ask(trip, 'entity.remove', { entity });
  return (Math.atan2(-z, x) * 180) / Math.PI;
}

/** Rides along with an entity, with the panels put away. */
export async function follow(visitor, name) {
  await visitor.page.waitForSelector('body[data-view]', { state: 'attached' });
  await visitor.page.keyboard.press('/');
  await visitor.find(name);
  await visitor.sees('#craft-name', name);
  await visitor.click('Ride along');
  await visitor.sees('#keys', 'Camera');
  await visitor.page.keyboard.press('u');
  await visitor.looks();
}

/** Looks left and up by so many degrees, and zooms out by so many steps of the wheel. */
export async function drag({ page }, yaw, pitch, steps = 0) {
  const { width, height } = page.viewportSize();
  await page.mouse.move(width / 2, height / 2);
  await page.mouse.wheel(0, 100 * steps);
  await page.mouse.down();
  await page.mouse.move(width / 2 - yaw / DEGREES_A_PIXEL, height / 2 - pitch / DEGREES_A_PIXEL);
  await page.mouse.up();
}

/** Gives a player the demo's ship, and seats them in it. Returns its id. */
export async function takeTheHelm(trip, visitor, owner) {
  await visitor.sees('#game', 'Get a ship');
  await visitor.page.keyboard.press('n');
  const owned = (kind) => ask(trip, 'entity.list', { owner, class: kind }).entities[0]?.id;
  const ship = await until('there is a ship', () => owned('corvette'));
  const seat = ask(trip, 'class.get', { class: 'corvette' }).interior.seats.find(({ pilot }) => pilot);
  const [entity, [x, y, z]] = [owned('character'), seat.position];
  ask(trip, 'entity.teleport', { entity, frame: `i:${ship}`, position: [x, y + 1, z + 1] });
  ask(trip, 'character.sit', { entity, seat: seat.name });
  return ship;
}
