// Quantities as people read them.

const AU = 149597870700;
const LIGHT_YEAR = 9460730472580800;

export function number(value: number, decimals = 0): string {
  const text = value.toFixed(decimals).replace(/^-(?=[0.]*$)/, '');
  return text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

export function metres(value: number): string {
  const size = Math.abs(value);
  if (size >= 0.1 * LIGHT_YEAR) return `${number(value / LIGHT_YEAR, 2)} ly`;
  if (size >= 0.1 * AU) return `${number(value / AU, 2)} AU`;
  if (size >= 1e4) return `${number(value / 1000, size < 1e5 ? 1 : 0)} km`;
  return `${number(value, size < 100 ? 1 : 0)} m`;
}

/** Three coordinates in one unit. */
export function coordinates(position: readonly number[]): string {
  const size = Math.hypot(...position);
  const [unit, name, decimals] = size >= 0.1 * AU ? [AU, 'AU', 2] : size >= 1e4 ? [1000, 'km', 0] : [1, 'm', 1];
  return `${position.map((value) => number(value / unit, decimals).replaceAll(',', '')).join(', ')} ${name}`;
}

export function speed(value: number): string {
  return value >= 1e4 ? `${number(value / 1000, 2)} km/s` : `${number(value, value < 100 ? 1 : 0)} m/s`;
}

/** In its two largest units. */
export function duration(seconds: number): string {
  const units = [
    ['y', 31557600],
    ['d', 86400],
    ['h', 3600],
    ['min', 60],
    ['s', 1],
  ] as const;
  const index = units.findIndex(([, size]) => seconds >= size);
  const [first, second] = [units[index], units[index + 1]];
  if (!first || !second) return `${Math.max(0, Math.floor(seconds))} s`;
  return `${Math.floor(seconds / first[1])} ${first[0]} ${Math.floor((seconds % first[1]) / second[1])} ${second[0]}`;
}

export function worldTime(seconds: number): string {
  const days = Math.floor(seconds / 86400);
  const clock = new Date((Math.max(seconds, 0) % 86400) * 1000).toISOString().slice(11, 19);
  return days > 0 ? `${number(days)} d ${clock}` : clock;
}

export const words = (name: string): string => name.replaceAll('_', ' ');

/** A number from 0 to 1 that depends only on the text, for colours that every viewer agrees on. */
export function shade(text: string): number {
  let hash = 2166136261;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 16777619);
  return (Math.imul(hash ^ (hash >>> 15), 2246822507) >>> 0) / 2 ** 32;
}
