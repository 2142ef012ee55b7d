// The server writes its refusals for programmers. This makes them sentences for a player.
import { duration, metres, words, worldTime } from './format.js';

export interface Refusal {
  reason?: string;
  message?: string;
  /** The param at fault. */
  path?: string;
}

/** For these the server's own message is about the connection or the command line, and no help to a player. */
const BY_REASON: Record<string, string> = {
  disconnected: 'There is no connection to the server just now.',
  moved: 'You are crossing to another server. Try again in a moment.',
  rate_limited: 'That was too much at once. Try again in a moment.',
  read_only: 'This is a replay, so nothing in it can be changed.',
  cannot_save: 'The world is paused, because the server cannot save it.',
  script_failed: 'The game could not do that, and nothing has changed.',
  token_expired: 'Your token has expired. Ask for a new one.',
};

/** What the forms call the params. Any other is called by its own words. */
const PARAMS: Record<string, string> = {
  delta_v: 'burn',
  inclination_deg: 'inclination',
  true_anomaly_deg: 'anomaly',
  torque_scale: 'steering',
  thrust_scale: 'thrust',
};

const NUMBER = String.raw`-?\d+(?:\.\d+)?(?:e[+-]?\d+)?`;
const around = (before: string, after: string) => new RegExp(`${before}(${NUMBER})${after}`, 'g');
const paramName = (key: string): string => PARAMS[key] ?? words(key);

/** Advice that names a method or a param, and what a player does instead. */
const ADVICE: [RegExp, string][] = [
  [/^an? \w+ may not call .*|^only an admin may call .*/, 'you are not allowed to do that in this world'],
  [/go there with plan\.transfer/, 'go there with the planner, by Orbit another body'],
  [/leave first with autopilot\.set.*/, 'take off first, or have the autopilot go to an orbit'],
  [/^give a "target", or exactly one of .*/, 'give either a target or an altitude'],
  [/^give exactly one of "inclination_deg" and "target"/, 'give either a target or an inclination'],
  [/then plan with the outer "body"/, 'then plan around the outer one'],
  [/^this world has no "players\.spawn"/, 'this world gives its players nothing to start with'],
  [/^(?:no entity|no entity or body) ""(?: that you can see)?/, 'name a target'],
  [/^no entity(?: or body)? "\d+"(?: that you can see)?/, 'that is gone, or out of sight'],
  [/^no entity(?: or body)? ("[^"]*")(?: that you can see)?/, 'nothing in sight is called $1'],
  [/^no (pad|body|port|door|seat) ("[^"]*")/, 'there is no $1 called $2'],
  [/^entity \d+ has no maneuver \d+ in its queue/, 'that burn is no longer in the queue'],
  [new RegExp(`^${NUMBER} is in the past; .*`), 'that time has passed'],
  [/^its (thrust|torque)_scale is 0/, 'its $1 is out of action'],
  [/\bthe character\b/, 'you'],
];

const rounded = (text: string): string => String(Number(Number(text).toPrecision(4)));

/** Outside quotes, which hold what somebody typed. */
function withUnits(text: string): string {
  return text
    .replace(around('from ', ` to (${NUMBER}) m\\b(?!/)`), (_, low, high) => `from ${metres(+low)} to ${metres(+high)}`)
    .replace(around('(?<![\\d,.])', ' m\\b(?!/)'), (_, value) => metres(+value))
    .replace(around('', '(?= m/s)'), (_, value: string) => rounded(value))
    .replace(around('\\b(at|by|before|only to) ', ' s\\b'), (_, word, time) => `${word} ${worldTime(+time)}`);
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Ends with a stop, and starts with a capital. */
export function asSentence(text: string): string {
  return capitalised(/[.!?]$/.test(text) ? text : `${text}.`);
}

/** `nameOf` gives what a player calls the entity with an id. */
export function explain({ reason = '', message: whole = '', path }: Refusal, nameOf: (id: string) => string): string {
  const known = BY_REASON[reason];
  if (known) return known;
  const message = path && whole.startsWith(`${path}: `) ? whole.slice(path.length + 2) : whole;
  // A game's script wrote this one for players.
  if (reason === 'refused') return asSentence(message);
  const advised = ADVICE.reduce((text, [pattern, instead]) => text.replace(pattern, instead), message);
  const reworded = advised.replace(/"([^"]*)"|[^"]+/g, (piece, quoted?: string) => {
    if (quoted === undefined)
      return withUnits(piece).replace(/; (\w)/g, (_, next: string) => `. ${next.toUpperCase()}`);
    if (/^\d+$/.test(quoted)) return `entity ${quoted}`;
    return reason.startsWith('unknown_') ? piece : paramName(quoted);
  });
  const param = path
    ?.split('.')
    .at(-1)
    ?.replace(/\[\d+\]$/, '');
  const isAboutParam = reason === 'invalid_params' && param && param !== 'entity';
  const text = isAboutParam ? `${paramName(param)}: ${reworded}` : reworded;
  // Names go in last, so that nothing in one is reworded.
  return asSentence(text.replace(/\b[Ee]ntity (\d+)/g, (_, id: string) => nameOf(id)));
}

/** What an autopilot is doing. `wait` is the seconds until its next burn, if one is queued and has not begun. */
export function autopilotStep(stage: string, wait: number | undefined): string {
  if (wait !== undefined && wait > 0) return `next burn in ${duration(wait)}`;
  return stage === 'waiting' ? 'waiting for the right moment' : words(stage);
}
