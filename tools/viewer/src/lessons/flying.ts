// Flying to orbit and back by hand. Each step follows from the ship's state alone, so a slip only brings up its remedy.
import { clamp, combine, conjugate, DEGREE, dot, length, rotate, unit } from 'epicycle-client';
import type { Hold, Vec3 } from 'epicycle-client';
import { metres, number, speed, words } from '../format.js';
import { ASSIST_HEIGHT } from '../readings.js';
import type { Readings } from '../readings.js';
import type { Lesson } from './lesson.js';

export interface Cockpit {
  readings: Readings;
  /** Metres from the gear to the ground beneath. */
  altitude: number;
  /** In m/s^2: of the main engine, and of the one that the ship stands on. */
  drive: number;
  lift: number;
  assist: boolean;
  hold: Hold;
  /** The thrust that is locked on. */
  lock: Vec3;
}

type Step = Omit<Lesson, 'title'>;

const NOSE: Vec3 = [0, 0, -1];
/** Metres to rise before the nose comes up. */
const CLEARANCE = 60;
const CLIMB_PITCH_DEG = 60;
/** Errors of aim: one that will do, one that is worth holding a key for, and one that spoils an unsteered climb. */
const AIMED_DEG = 8;
const FAR_OFF_DEG = 30;
const ASTRAY_DEG = 25;
/** Radians per second. Without the assist, a ship that turns faster will not keep its pitch for long enough. */
const STEADY = 0.003;
/** Metres by which the orbit to make for is higher than the lowest that will do. */
const HEADROOM = 60e3;
/** Seconds. Guidance that looks less far ahead asks for turns that no hand can follow. */
const SHORTEST_HORIZON = 30;
/** The share of its engines that a descent counts on, which leaves the rest for a slow hand. */
const BRAKING = 0.5;
/** Of a speed limit: braking that has begun goes on down to this. */
const EASED = 0.65;
/** Of orbital speed: a ship that is slower over the ground comes down within minutes. */
const FALLING = 0.3;
/** Metres per second that a full stick asks of the assist. */
const ASSIST_SPEED = 100;
/** The sink in m/s that is no cause for alarm, and the seconds to allow a pilot. Under the assist, letting go is enough. */
const ALARM = { bare: { sink: 6, seconds: 6 }, assisted: { sink: 30, seconds: 2 } };

const isLocked = ({ lock }: Cockpit) => length(lock) > 0;
const surfaceGravity = ({ body }: Readings) => body.gm / body.radius ** 2;
const assistCeiling = ({ body }: Readings) => body.relief + ASSIST_HEIGHT;
/** Any lower, and the air or the assist would bring the ship down. */
const lowestOrbit = (readings: Readings) => Math.max(readings.body.air, assistCeiling(readings));
const orbitHeight = (readings: Readings) => lowestOrbit(readings) + HEADROOM;
const peak = ({ conic, body }: Readings) => conic.apoapsis - body.radius;

const isInOrbit = (readings: Readings) => readings.conic.periapsis - readings.body.radius > lowestOrbit(readings);

/** Whether its engines leave enough over its weight to be flown this way. */
export function isFlyable({ readings, drive, lift }: Cockpit): boolean {
  return drive > 1.5 * surfaceGravity(readings) && lift > 1.15 * surfaceGravity(readings);
}

const cutThrust = (meaning: string): Step => ({ meaning, next: 'Press [L] to cut the thrust.' });

function needAssist({ assist }: Cockpit): Step | undefined {
  const meaning = 'The assist stops a turn when you let go, and near the ground it hovers.';
  return assist ? undefined : { meaning, next: 'Press [T] to turn the assist on.' };
}

function needHold({ hold }: Cockpit, wanted: Hold, meaning: string): Step | undefined {
  const next = `Press [H] until the hold is ${words(wanted)}. It is now ${words(hold)}.`;
  return hold === wanted ? undefined : { meaning, next };
}

function needFullThrust(cockpit: Cockpit, meaning: string): Step | undefined {
  if (dot(cockpit.lock, NOSE) === 1 && length(cockpit.lock) === 1) return undefined;
  if (isLocked(cockpit)) return cutThrust('The thrust that is locked on is not full ahead.');
  return { meaning, next: 'Press [L] to lock the main engine on.' };
}

/** The key that brings the nose to a pitch along a level `course`, unless it is there. */
function needAim({ readings }: Cockpit, course: Vec3, pitchDeg: number, meaning: string): Step | undefined {
  const wanted = combine(unit(course), Math.cos(pitchDeg * DEGREE), readings.up, Math.sin(pitchDeg * DEGREE));
  const [x, y, z] = rotate(conjugate(readings.pose.orientation), wanted);
  const [up, left] = [Math.atan2(y, -z) / DEGREE, Math.atan2(-x, Math.hypot(y, z)) / DEGREE];
  const error = Math.max(Math.abs(up), Math.abs(left));
  if (error <= AIMED_DEG) return undefined;
  const verb = error > FAR_OFF_DEG ? 'Hold' : 'Tap';
  if (Math.abs(left) > Math.abs(up))
    return { meaning, next: `${verb} [${left > 0 ? 'A' : 'D'}] to bring the nose back on course.` };
  const pitches = `from ${number(readings.pitchDeg)}° to about ${number(5 * Math.round(pitchDeg / 5))}°`;
  return { meaning, next: `${verb} [${up > 0 ? '↓' : '↑'}] to bring the pitch ${pitches}.` };
}

const needFreeHand = (cockpit: Cockpit) => needHold(cockpit, 'none', 'A hold would undo your steering.');

/** Up through the heights where the assist would hold the ship to a crawl. */
function climb(cockpit: Cockpit): Step {
  const { readings, assist } = cockpit;
  const spin = length(readings.pose.angular_velocity);
  const isUnderWay = isLocked(cockpit) && readings.pitchDeg > CLIMB_PITCH_DEG - ASTRAY_DEG && spin < 2 * STEADY;
  const lit = needFullThrust(cockpit, 'The lock keeps the engine going with no key held.');
  if (!assist && isUnderWay && !lit) {
    const meaning = `Climbing at ${speed(readings.verticalSpeed)}. Above ${metres(assistCeiling(readings))} you will steer again.`;
    return { meaning, next: 'Hands off, and watch the altitude. [V] shows the ship from outside.' };
  }
  const course = readings.level(rotate(readings.pose.orientation, NOSE));
  return (
    needAssist(cockpit) ??
    needFreeHand(cockpit) ??
    needAim(cockpit, course, CLIMB_PITCH_DEG, 'The main engine pushes along the nose, so point that at the sky.') ??
    lit ??
    (spin > STEADY
      ? { meaning: 'The ship must be steady before the assist goes off.', next: 'Hands off for a moment.' }
      : {
          meaning: `Down here the assist holds you to ${speed(ASSIST_SPEED)}.`,
          next: 'Press [T] to turn the assist off.',
        })
  );
}

/** Seconds of thrust until orbital speed. */
function timeToGo({ readings, drive }: Cockpit): number {
  return Math.max((readings.circularSpeed - length(readings.level(readings.pose.velocity))) / drive, SHORTEST_HORIZON);
}

/** Explicit guidance: the vertical acceleration, linear in time, that ends level at the orbit's height. */
function gatherSpeed(cockpit: Cockpit): Step {
  const { readings, drive } = cockpit;
  const { height, verticalSpeed, circularSpeed, groundSpeed, groundVelocity, pose } = readings;
  const [across, seconds] = [length(readings.level(pose.velocity)), timeToGo(cockpit)];
  const weight = (circularSpeed ** 2 - across ** 2) / length(pose.position);
  const wanted = (6 * Math.max(orbitHeight(readings) - height, 0)) / seconds ** 2 - (4 * verticalSpeed) / seconds;
  const pitchDeg = Math.asin(clamp((wanted + weight) / drive, -0.5, 0.9)) / DEGREE;
  const course = groundSpeed > ASSIST_SPEED ? groundVelocity : readings.level(rotate(pose.orientation, NOSE));
  const meaning = `An orbit is falling, but so fast sideways that you miss. You have ${speed(across)} of ${speed(circularSpeed)}.`;
  return (
    needAssist(cockpit) ??
    needFreeHand(cockpit) ??
    needAim(cockpit, course, pitchDeg, meaning) ??
    needFullThrust(cockpit, meaning) ?? { meaning, next: 'Good. Keep the nose there, and be ready to move it.' }
  );
}

/** Whether the ship will get high enough by itself, and is still too far from the top to start gathering speed. */
function isLofted(cockpit: Cockpit): boolean {
  const { readings } = cockpit;
  const toTop = readings.verticalSpeed / surfaceGravity(readings);
  return isLocked(cockpit)
    ? peak(readings) > orbitHeight(readings) && toTop > timeToGo(cockpit)
    : peak(readings) > 0.9 * orbitHeight(readings) && toTop > timeToGo(cockpit) / 2;
}

export function ascent(cockpit: Cockpit): Lesson {
  const { readings, altitude } = cockpit;
  if (isInOrbit(readings) && !Number.isFinite(peak(readings))) {
    const meaning = 'You are too fast for this body to hold, and will leave it.';
    const next = 'To stay, press [M] for the map, and plan to Circularize.';
    return { title: 'You are escaping', ...(isLocked(cockpit) ? cutThrust(meaning) : { meaning, next }) };
  }
  if (isInOrbit(readings)) {
    const title = 'You are in orbit';
    if (isLocked(cockpit))
      return { title, ...cutThrust('Your path now clears the air and the ground all the way round.') };
    const meaning =
      'You will stay up with no thrust. On the map, the autopilot can take you to another ship or to a pad.';
    return { title, meaning, next: '[Y] teaches the way down, [M] opens the map, and [F] stands you up.' };
  }
  if (isLofted(cockpit)) {
    const top = Number.isFinite(peak(readings)) ? `to ${metres(peak(readings))}` : 'away for good';
    const meaning = `You have speed enough to coast ${top}.`;
    const step = isLocked(cockpit) ? cutThrust(meaning) : { meaning, next: 'Hands off until you are near the top.' };
    return { title: 'To orbit: coast', ...step };
  }
  if (readings.height > assistCeiling(readings)) return { title: 'To orbit: gather speed', ...gatherSpeed(cockpit) };
  if (altitude > CLEARANCE || isLocked(cockpit)) return { title: 'To orbit: climb', ...climb(cockpit) };
  const meaning = 'The ship hovers whenever you let go.';
  const next = `Hold [Space] to rise to ${metres(CLEARANCE)}.`;
  return { title: 'To orbit: take off', ...(needAssist(cockpit) ?? { meaning, next }) };
}

/** The most from which the main engine can slow it above the assist's ceiling, and the assist stop it below. */
function speedLimit({ readings, altitude, drive, lift }: Cockpit): number {
  const gravity = surfaceGravity(readings);
  const above = readings.height - assistCeiling(readings);
  return Math.sqrt(2 * BRAKING * ((drive - gravity) * above + (lift - gravity) * Math.max(altitude - above, 0)));
}

function brake(cockpit: Cockpit): Step {
  const { readings } = cockpit;
  const { groundSpeed, verticalSpeed, circularSpeed, pose } = readings;
  const pace = Math.hypot(groundSpeed, Math.min(verticalSpeed, 0));
  const margin = isLocked(cockpit) ? EASED : 1;
  const isTooFast = groundSpeed > margin * FALLING * circularSpeed || pace > margin * speedLimit(cockpit);
  const isBackward = dot(rotate(pose.orientation, NOSE), unit(pose.velocity)) < -Math.cos(FAR_OFF_DEG * DEGREE);
  if (isLocked(cockpit) && !isTooFast) return cutThrust('That is slow enough for this height.');
  if (isLocked(cockpit) && !isBackward) return cutThrust('The engine is not pointing against your motion.');
  const turned =
    needHold(cockpit, 'retrograde', 'Retrograde keeps the nose against your motion, so that the engine brakes.') ??
    needAssist(cockpit);
  if (turned) return turned;
  if (!isTooFast) {
    const meaning = `Falling at ${speed(pace)}. Up to ${speed(speedLimit(cockpit))} is safe at this height.`;
    return { meaning, next: 'Hands off, and be ready to brake again.' };
  }
  if (!isBackward) return { meaning: 'The hold is turning the ship round.', next: 'Hands off for a moment.' };
  const meaning = `You are making ${speed(pace)} over the ground, which is too fast to come down.`;
  return needFullThrust(cockpit, meaning) ?? { meaning, next: 'Let it burn, and be ready to cut it.' };
}

function settle(cockpit: Cockpit): Step {
  const { readings, altitude, lift } = cockpit;
  if (isLocked(cockpit)) return cutThrust('From here down, the assist does the braking.');
  const ready =
    needAssist(cockpit) ?? needHold(cockpit, 'surface_up', 'That keeps the ship level, with its feet down.');
  if (ready) return ready;
  const pace = Math.hypot(readings.groundSpeed, readings.verticalSpeed);
  if (pace > 1.2 * ASSIST_SPEED)
    return { meaning: `The assist is braking you from ${speed(pace)}.`, next: 'Hands off until it has.' };
  // The distance to stop in, and three seconds to read this in.
  const stop = ASSIST_SPEED ** 2 / (2 * (lift - surfaceGravity(readings))) + 3 * ASSIST_SPEED;
  const meaning = `${metres(altitude)} to go. The ship hovers whenever you let go.`;
  if (altitude > stop) return { meaning, next: 'Hold [Shift] and [C] to sink fast.' };
  return { meaning, next: 'Hold [C] alone. It slows by itself for the touchdown.' };
}

export function descent(cockpit: Cockpit): Lesson {
  return cockpit.readings.height > assistCeiling(cockpit.readings)
    ? { title: 'To land: brake', ...brake(cockpit) }
    : { title: 'To land: come down', ...settle(cockpit) };
}

/** For a ship that is low, and will soon be unable to stop before the ground. */
export function groundAlarm(cockpit: Cockpit): Lesson | undefined {
  const { readings, altitude, lift, assist } = cockpit;
  const { sink: harmless, seconds } = assist ? ALARM.assisted : ALARM.bare;
  const [sink, gravity] = [-readings.verticalSpeed, surfaceGravity(readings)];
  if (sink <= harmless || readings.height > assistCeiling(readings)) return undefined;
  const later = sink + (assist ? 0 : gravity * seconds);
  const braking = lift > gravity ? later ** 2 / (2 * (lift - gravity)) : Infinity;
  if (altitude > (seconds * (sink + later)) / 2 + braking) return undefined;
  const isTilted = Math.max(Math.abs(readings.pitchDeg), Math.abs(readings.bankDeg)) > FAR_OFF_DEG;
  const meaning = `You are sinking at ${speed(sink)}, with ${metres(Math.max(altitude, 0))} to go.`;
  const { next } = needAssist(cockpit) ??
    (isLocked(cockpit) ? cutThrust(meaning) : undefined) ??
    (isTilted ? needHold(cockpit, 'surface_up', meaning) : undefined) ?? { next: 'Hold [Space] to stop the fall.' };
  return { title: 'Pull up! The ground is coming too fast', meaning, next };
}
