// The keys that work right now.
import type { Moment } from 'epicycle-client';
import type { Action } from '../control/actions.js';
import { gaitOf } from '../control/sticks.js';
import type { Gait } from '../control/sticks.js';
import type { Session } from '../session.js';
import { byId, element, redraw } from './dom.js';

type Hint = [keys: string, meaning: string];

const LOOK: Hint = ['Mouse Arrows', 'Look'];
const HINTS: Record<Gait | 'map', Hint[]> = {
  walking: [['W A S D', 'Walk'], LOOK, ['Shift', 'Run'], ['Space', 'Jump']],
  floating: [['W A S D', 'Jetpack'], ['Space C', 'Up, down'], ['Q E', 'Roll'], ['B', 'Brake'], LOOK],
  piloting: [
    ['Space C', 'Up, down'],
    ['W S', 'Thrust'],
    ['A D', 'Yaw'],
    ['↑ ↓', 'Pitch'],
    ['Q E', 'Roll'],
    ['← →', 'Slide'],
    ['Shift', 'Full'],
    ['Z+Arrows', 'Look'],
  ],
  riding: [LOOK],
  map: [
    ['Drag Arrows', 'Turn'],
    ['Wheel + −', 'Zoom'],
    ['Click /', 'Go to a name'],
  ],
};
const GESTURES: Record<Session['view'], Hint[]> = {
  person: [['Drag', 'Look']],
  map: [
    ['Drag', 'Turn'],
    ['Pinch', 'Zoom'],
    ['Tap', 'Go to a name'],
  ],
};

export const isTouchOnly = (): boolean => matchMedia('(hover: none) and (pointer: coarse)').matches;

function showHints(node: HTMLElement, hints: Hint[]): void {
  redraw(node, hints, () =>
    hints.map(([keys, meaning]) =>
      element('span', '', ...keys.split(' ').map((key) => element('kbd', '', key)), meaning),
    ),
  );
}

export function showKeys(session: Session, moment: Moment, actions: Action[]): void {
  if (isTouchOnly()) return showHints(byId('keys'), GESTURES[session.view]);
  const own = session.isPlaying ? moment.entity(session.own ?? '') : undefined;
  const hintsOf = (isAtHand: boolean) =>
    actions.filter((action) => !!action.isAtHand === isAtHand).map(({ key, label }): Hint => [key, label]);
  const views: Hint[] =
    session.view === 'person'
      ? [
          ['V', 'Camera'],
          ['M', 'Map'],
        ]
      : session.eyes
        ? [['M', 'Leave the map']]
        : [];
  showHints(byId('keys'), [
    ...HINTS[session.view === 'map' ? 'map' : own ? gaitOf(moment, own) : 'riding'],
    ...hintsOf(false),
    ...views,
  ]);
  showHints(byId('prompt'), hintsOf(true));
}
