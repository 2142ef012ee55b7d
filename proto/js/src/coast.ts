// Carries a pose through time: along its conic, or in a straight line.
import { combine, dot, length, multiply, scale, turn } from './math.js';
import type { Vec3 } from './math.js';
import type { Pose } from './pose.js';

/** Enough for halving alone to use up a double. Newton's steps usually finish in under ten. */
const MAX_STEPS = 200;

/** Stumpff's C and S. Near zero their closed forms cancel, so the series takes over. */
function stumpff(z: number): [c: number, s: number] {
  if (Math.abs(z) < 0.5) {
    let c = 1;
    let s = 1;
    for (let k = 8; k >= 1; k--) {
      c = 1 - (c * z) / ((2 * k + 1) * (2 * k + 2));
      s = 1 - (s * z) / ((2 * k + 2) * (2 * k + 3));
    }
    return [c / 2, s / 6];
  }
  const root = Math.sqrt(Math.abs(z));
  return z > 0
    ? [(2 * Math.sin(root / 2) ** 2) / z, (root - Math.sin(root)) / root ** 3]
    : [(Math.cosh(root) - 1) / -z, (Math.sinh(root) - root) / root ** 3];
}

/** The universal anomaly after `span`, which is time by √gm. `alpha` is 1/a, and `sigma` is r·v/√gm. */
function anomalyAfter(span: number, radius: number, sigma: number, alpha: number): number {
  let [low, high] = span > 0 ? [0, Infinity] : [-Infinity, 0];
  let chi = span / radius;
  let stride = Infinity;
  for (let step = 0; step < MAX_STEPS; step++) {
    const z = alpha * chi * chi;
    const [c, s] = stumpff(z);
    const miss = sigma * chi * chi * c + (1 - alpha * radius) * chi ** 3 * s + radius * chi - span;
    const newton = miss / (chi * chi * c + sigma * chi * (1 - z * s) + radius * (1 - z * c));
    if (Number.isFinite(miss) && Math.abs(newton) <= 1e-14 * Math.abs(chi)) return chi - newton;
    // A guess so far out on a hyperbola that it overflows is past the answer.
    if (Number.isFinite(miss) ? miss > 0 : span > 0) high = chi;
    else low = chi;
    const isSound = chi - newton > low && chi - newton < high && Math.abs(newton) < stride / 2;
    const next = isSound ? chi - newton : Number.isFinite(low + high) ? (low + high) / 2 : 2 * chi;
    if (next === chi) break;
    stride = Math.abs(next - chi);
    chi = next;
  }
  return chi;
}

/** Where a free fall around `gm` is after `seconds`, which may be negative, on any kind of conic. */
export function coast(position: Vec3, velocity: Vec3, gm: number, seconds: number): { position: Vec3; velocity: Vec3 } {
  const radius = length(position);
  const root = Math.sqrt(gm);
  const alpha = 2 / radius - dot(velocity, velocity) / gm;
  const time = alpha > 0 ? seconds % ((2 * Math.PI) / (root * alpha ** 1.5)) : seconds;
  if (time === 0 || radius === 0) return { position, velocity };
  const chi = anomalyAfter(root * time, radius, dot(position, velocity) / root, alpha);
  const z = alpha * chi * chi;
  const [c, s] = stumpff(z);
  const later = combine(position, 1 - (chi * chi * c) / radius, velocity, time - (chi ** 3 * s) / root);
  const reach = length(later);
  return {
    position: later,
    velocity: combine(position, (root * chi * (z * s - 1)) / (radius * reach), velocity, 1 - (chi * chi * c) / reach),
  };
}

/** The protocol's *carry*. Give `gm` for what coasts in a frame that has one. */
export function carry(pose: Pose, seconds: number, gm?: number): Pose {
  const { position, velocity } = gm
    ? coast(pose.position, pose.velocity, gm, seconds)
    : { position: combine(pose.position, 1, pose.velocity, seconds), velocity: pose.velocity };
  const orientation = multiply(turn(scale(pose.angular_velocity, seconds)), pose.orientation);
  return { position, velocity, orientation, angular_velocity: pose.angular_velocity };
}
