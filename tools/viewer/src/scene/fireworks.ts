// The look of shots, and of each kind of burst at each age. Nothing here has state, so any moment can be drawn.
import { add, combine, dot, length, rotate, scale, subtract, unit, ZERO } from 'epicycle-client';
import type { Moment, Place, Vec3 } from 'epicycle-client';
import { originOf, separation } from '../whereabouts.js';
import { placeOf } from './bursts.js';
import type { Burst } from './bursts.js';
import { drawFlame } from './exhaust.js';
import { randomNumbers } from './shading.js';
import type { Sprites } from './sprites.js';

/** A tracer is as long as a shot flies in this many seconds. */
const TRACER_SECONDS = 0.045;
const MAX_TRACERS = 500;
/** In its own sizes: farther than this, a burst is not drawn. */
const VISIBLE_WITHIN = 4000;
const FIRE: Vec3 = [9, 2.6, 0.45];
const FLASH: Vec3 = [9, 6.5, 3.5];
const SOOT: Vec3 = [0.035, 0.032, 0.03];
const DUST: Vec3 = [0.2, 0.18, 0.15];
/** Metres a second squared, for debris. Nobody can tell one body's from another's in a second or two. */
const PULL = 7;

/** One burst as it is now, in the camera's axes. */
interface Scene extends Pick<Burst, 'size' | 'direction' | 'isOnGround' | 'isInAir'> {
  sprites: Sprites;
  centre: Vec3;
  age: number;
  random: () => number;
}

/** From 0 toward 1, quickly at first. */
const grown = (age: number, seconds: number) => 1 - Math.exp(-age / seconds);
const faded = (age: number, seconds: number) => Math.max(1 - age / seconds, 0);

/** Any way at all or, off a surface, any way that is not into it. It is the same from whichever side it is seen. */
function scatter({ random, direction }: Scene, axes: (way: Vec3) => Vec3, isOffSurface: boolean): Vec3 {
  const [height, angle] = [2 * random() - 1, 2 * Math.PI * random()];
  const ring = Math.sqrt(1 - height * height);
  const way = axes([ring * Math.cos(angle), height, ring * Math.sin(angle)]);
  return isOffSurface ? combine(way, 1, direction, Math.abs(dot(way, direction)) - dot(way, direction)) : way;
}

type Look = (scene: Scene, anyWay: (isOffSurface?: boolean) => Vec3) => void;

function embers(scene: Scene, anyWay: () => Vec3, count: number, pace: number, seconds: number): void {
  const { sprites, centre, direction, size, age, random } = scene;
  for (let index = 0; index < count; index++) {
    const [way, speed, life] = [anyWay(), pace * (0.3 + random()), seconds * (0.35 + 0.65 * random())];
    const at = (time: number) =>
      add(
        combine(centre, 1, way, speed * life * grown(time, life)),
        scale(direction, scene.isOnGround ? -0.5 * PULL * time ** 2 : 0),
      );
    const shine = scale([9, 4, 1], faded(age, life));
    if (age < life)
      sprites.add({
        from: at(age),
        to: at(Math.max(age - 0.09 * life, 0)),
        radius: 0.014 * size,
        shine,
        leastPixels: 1.5,
      });
  }
}

const wreck: Look = (scene, anyWay) => {
  const { sprites, centre, direction, size, age, random, isInAir, isOnGround } = scene;
  embers(scene, () => anyWay(isOnGround), 70, 2.2 * size, 3);
  for (let index = 0; index < 36; index++) {
    const [way, reach, bulk, life] = [anyWay(isOnGround), random(), 0.6 + 0.6 * random(), 1.2 + 1.8 * random()];
    // In air a fireball stalls, rises and leaves soot. In a vacuum it goes on spreading until it is too thin to see.
    const spread = reach * size * (0.75 * grown(age, 0.3) + (isInAir ? 0.03 : 0.22) * age);
    const rise = isInAir ? size * (0.06 + 0.2 * (index / 36)) * age : 0;
    sprites.add({
      from: add(combine(centre, 1, way, spread), scale(direction, rise)),
      radius: bulk * size * (0.1 + 0.27 * grown(age, 0.25) + 0.04 * age),
      shine: scale(FIRE, (1.7 - reach) * faded(age, life * (1.25 - 0.7 * reach)) ** 3),
      colour: SOOT,
      opacity: grown(age, 0.3) * faded(age, isInAir ? LIVES.wreck : 1.6 * life),
      churn: 1 + index + 0.08 * age,
    });
  }
  sprites.add({ from: centre, radius: 3.5 * size, shine: scale(FLASH, faded(age, 0.3) ** 2), leastPixels: 12 });
  sprites.add({ from: centre, radius: 3 * size, shine: scale(FIRE, 0.05 * faded(age, 2.5) ** 2), leastPixels: 8 });
  sprites.flare(combine(centre, 1, direction, 0.4 * size), 1.2 * size, scale(FIRE, faded(age, 3) ** 2));
};

const dust: Look = ({ sprites, centre, size, age, random }, anyWay) => {
  for (let index = 0; index < 10; index++) {
    const spread = size * (0.2 + 0.5 * random()) * grown(age, 0.5);
    sprites.add({
      from: combine(centre, 1, anyWay(true), spread),
      radius: size * (0.1 + 0.3 * grown(age, 0.7)),
      colour: DUST,
      opacity: 0.7 * faded(age, LIVES.dust) ** 2,
      churn: 1 + index + 0.1 * age,
    });
  }
};

const sparks: Look = (scene, anyWay) => {
  const { sprites, centre, direction, size, age } = scene;
  const from = combine(centre, 1, direction, 0.15 * size);
  embers(scene, () => anyWay(true), 16, 5 * size, LIVES.sparks);
  sprites.add({ from, radius: 1.3 * size, shine: scale(FLASH, faded(age, 0.25) ** 2), leastPixels: 6 });
  sprites.add({
    from,
    radius: size * (0.2 + 0.4 * grown(age, 0.15)),
    shine: scale(FIRE, faded(age, 0.6) ** 2),
    churn: 1 + age,
  });
  sprites.flare(from, size, scale(FLASH, 0.5 * faded(age, 0.3)));
};

const muzzle: Look = ({ sprites, centre, direction, size, age }) => {
  const shine = scale(FLASH, faded(age, LIVES.muzzle));
  sprites.add({
    from: centre,
    to: combine(centre, 1, direction, 2.5 * size),
    radius: 0.7 * size,
    endRadius: 0.3 * size,
    shine,
  });
  sprites.flare(centre, 1.5 * size, scale(shine, 0.3));
};

const beam: Look = ({ sprites, centre, direction, size, age }) => {
  const [end, shine] = [add(centre, direction), scale([12, 1.2, 1.6], faded(age, LIVES.beam))];
  // A capsule fades along its length, so two that run opposite ways make an even one.
  for (const [from, to] of [
    [centre, end],
    [end, centre],
  ] as const)
    sprites.add({ from, to, radius: size, shine, leastPixels: 3 });
};

const impulse: Look = ({ sprites, centre, direction, size, age }) =>
  drawFlame(sprites, combine(centre, 1, direction, 0.4 * size), direction, 0.07 * size, faded(age, LIVES.impulse));

const LOOKS: Record<Burst['kind'], Look> = { wreck, dust, sparks, muzzle, beam, impulse };
/** Seconds. */
const LIVES: Record<Burst['kind'], number> = { wreck: 12, dust: 3, sparks: 0.8, muzzle: 0.08, beam: 0.3, impulse: 1.5 };

export function drawBursts(sprites: Sprites, moment: Moment, camera: Place, bursts: Iterable<Burst>): void {
  for (const burst of bursts) {
    const age = moment.time - burst.start;
    const seen = age >= 0 && age < LIVES[burst.kind] ? moment.fromCamera(camera, placeOf(burst, moment)) : undefined;
    if (!seen || length(seen.position) > VISIBLE_WITHIN * burst.size + length(burst.direction)) continue;
    const axes = (way: Vec3) => rotate(seen.orientation, way);
    const random = randomNumbers(1 + ((7919 * burst.seq) % 1000003));
    const scene = { ...burst, sprites, age, random, centre: seen.position, direction: axes(burst.direction) };
    LOOKS[burst.kind](scene, (isOffSurface = false) => scatter(scene, axes, isOffSurface));
  }
}

/** A tracer trails toward the gun, so the orbit that both share does not show in it. Beams are bursts. */
export function drawShots(sprites: Sprites, moment: Moment, camera: Place): void {
  for (const shot of moment
    .shots()
    .filter(({ end }) => !end)
    .slice(-MAX_TRACERS)) {
    const [seen, shooter] = [moment.fromCamera(camera, shot), moment.entity(shot.shooter ?? '')];
    if (!seen) continue;
    const gun = moment.reframe(shooter ?? originOf(camera.frame), shot.frame)?.velocity ?? ZERO;
    const velocity = rotate(seen.orientation, subtract(shot.pose.velocity, gun));
    // It stops short of its shooter, or a pilot would see it run through the cabin.
    const flown = shooter ? separation(moment, shooter, shot) - length(shooter.class?.size ?? ZERO) / 2 : 10;
    if (flown <= 0) continue;
    const long = Math.min(TRACER_SECONDS * length(velocity), flown);
    const to = combine(seen.position, 1, unit(velocity), -long);
    const radius = Math.min(0.03 * length(shooter?.class?.size ?? [2, 2, 2]), 0.9);
    sprites.add({ from: seen.position, to, radius, endRadius: 0.5 * radius, shine: [14, 4.5, 0.9], leastPixels: 4 });
  }
}
