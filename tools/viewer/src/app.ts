// Joins the controls, the picture and the panels. Each has its own pace, so a slow picture never delays a key.
import type { Moment, Place } from 'epicycle-client';
import { Actions } from './control/actions.js';
import type { Action } from './control/actions.js';
import { Keyboard } from './control/keyboard.js';
import { Look } from './control/look.js';
import { MapCamera } from './control/map-camera.js';
import { listenToMouse } from './control/mouse.js';
import { aboveGround, WreckCamera } from './control/outside.js';
import { Sticks } from './control/sticks.js';
import { ViewKeys } from './control/view-keys.js';
import { Game } from './game/game.js';
import { FIRE_KEY } from './game/gunnery.js';
import { Chart } from './overlay/chart.js';
import { Labels } from './overlay/labels.js';
import { nameTags } from './overlay/name-tags.js';
import { Pen } from './overlay/pen.js';
import { pointerTo } from './overlay/pointer.js';
import { byId, setText } from './panels/dom.js';
import { manageFocus } from './panels/focus.js';
import { GamePanels } from './panels/game.js';
import { Hud } from './panels/hud.js';
import { isTouchOnly } from './panels/keys.js';
import { Waiting } from './panels/waiting.js';
import type { Display } from './scene/display.js';
import { Stage } from './scene/stage.js';
import type { Session } from './session.js';
import { Telemetry } from './telemetry.js';
import { centreOf, helmOf, isHull, nearest, outermost } from './whereabouts.js';

const STEP_MS = 33;
const PANELS_MS = 125;
const ARRIVAL_MS = 250;
const DEGREES_A_PIXEL = { person: 0.14, map: 0.3 };

export class App {
  private readonly look = new Look();
  private readonly pen = new Pen(byId('lines'));
  private readonly labels = new Labels(byId('labels'));
  private readonly mapCamera: MapCamera;
  private readonly telemetry: Telemetry;
  private readonly sticks: Sticks;
  private readonly actions: Actions;
  private readonly stage: Stage;
  private readonly hud: Hud;
  private readonly viewKeys: ViewKeys;
  private readonly waiting: Waiting;
  private readonly wreckCamera: WreckCamera;
  private readonly game: Game;
  private readonly gamePanels: GamePanels;

  constructor(
    private readonly session: Session,
    private readonly display: Display,
  ) {
    this.mapCamera = new MapCamera(session);
    this.telemetry = new Telemetry(session);
    const keyboard = new Keyboard((pressed) => this.step(pressed));
    this.viewKeys = new ViewKeys(keyboard);
    this.waiting = new Waiting(session.client);
    this.sticks = new Sticks(session, this.telemetry, keyboard, this.look);
    this.actions = new Actions(session, this.telemetry, this.sticks);
    this.stage = new Stage(session, display);
    this.wreckCamera = new WreckCamera(this.stage.bursts);
    this.game = new Game(session, this.telemetry);
    this.game.killCam.onOpened = (client) => this.stage.bursts.listen(client);
    this.gamePanels = new GamePanels(session, this.game);
    this.sticks.triggers = (moment) => (keyboard.axis('', `Key${FIRE_KEY}`) ? this.game.gunnery.triggers(moment) : {});
    this.hud = new Hud(session, this.telemetry, this.sticks.lock, this.pick);
  }

  start(): void {
    const { session } = this;
    const camera = () => (session.view === 'map' ? this.mapCamera : this.look);
    listenToMouse(byId('picture'), byId('labels'), {
      moved: (x, y) => camera().turnBy(-x * DEGREES_A_PIXEL[session.view], -y * DEGREES_A_PIXEL[session.view]),
      zoomed: (steps) => camera().zoom(steps),
      wantsCapture: () => session.view === 'person',
    });
    session.client.on('event', ({ event, entity }) => {
      // A heading means nothing after a teleport. The wait is for the picture to get there.
      if (event === 'teleported' && entity === session.eyes) setTimeout(() => this.look.reset(), ARRIVAL_MS);
    });
    session.client.on('corrected', ({ distance }) => (byId('picture').dataset.correction = String(distance)));
    byId('view-map').onclick = () => this.openMap();
    byId('view-person').onclick = () => this.leaveMap();
    manageFocus();
    // With no keys to walk by, the map is where there is something to do.
    if (isTouchOnly()) session.view = 'map';
    setInterval(() => this.step(), STEP_MS);
    setInterval(() => this.showPanels(), PANELS_MS);
    requestAnimationFrame(this.animate);
  }

  private readonly pick = (id: string): void => {
    const moment = this.session.moment();
    const entity = moment.entity(id);
    if (!entity && !moment.replica.frames.has(id)) return void this.pickUnseen(id);
    if (entity) this.session.selected = id;
    // Picks of a ship go to and fro between its whole path and the ship itself.
    const isAloft = entity?.motion === 'coasting' || entity?.motion === 'flying';
    if (isAloft && this.mapCamera.followed !== id) this.mapCamera.survey(moment, entity);
    else this.mapCamera.visit(moment, id);
  };

  /** Something that the search has found, and the replica does not have. */
  private async pickUnseen(id: string): Promise<void> {
    await this.session.attempt(this.session.standIn.fetch(id));
    const moment = this.session.moment();
    const entity = moment.entity(id);
    if (entity && centreOf(moment, entity.frame)) this.pick(id);
    else if (entity) this.session.onNotice('That is outside this star system, and so off the map.');
  }

  private openMap(): void {
    const moment = this.session.moment();
    document.exitPointerLock();
    this.session.selected = this.session.craft(moment)?.facts.id;
    this.session.view = 'map';
    this.mapCamera.survey(moment, this.session.subject(moment));
    this.telemetry.refresh();
  }

  private search(): void {
    if (this.session.view !== 'map') this.openMap();
    document.body.dataset.panels = 'on';
    this.showPanels();
    byId('search').focus();
  }

  private leaveMap(): void {
    const { own, eyes } = this.session;
    if (own !== undefined && own !== eyes && this.session.mayPlay)
      void this.session.attempt(this.session.lookFrom(own));
    else if (eyes !== undefined) this.session.view = 'person';
  }

  private step(pressed?: string): void {
    const moment = this.session.moment();
    if (pressed === 'KeyM' && this.session.view === 'map') this.leaveMap();
    else if (pressed === 'KeyM') this.openMap();
    else if (pressed === 'KeyU') document.body.dataset.panels = document.body.dataset.panels === 'off' ? 'on' : 'off';
    else if (pressed === 'Slash') this.search();
    else if (pressed === 'KeyV') this.look.isOutside = !this.look.isOutside;
    else if (pressed && !this.game.press(pressed))
      this.available(moment)
        .find(({ key }) => pressed === `Key${key}`)
        ?.run();
    this.follow(moment);
    const isOnMap = this.session.view === 'map';
    this.viewKeys.step(isOnMap ? this.mapCamera : this.look, isOnMap, performance.now(), pressed);
    this.sticks.step(moment, performance.now(), pressed);
  }

  private available(moment: Moment): Action[] {
    return this.game.actions(moment, [...this.actions.available(moment), ...this.hud.coach.actions()]);
  }

  private follow(moment: Moment): void {
    const eyes = moment.entity(this.session.eyes ?? '');
    if (eyes) this.look.follow(moment, eyes, this.session.mayPlay && this.session.eyes === this.session.own);
  }

  private showPanels(): void {
    const [moment, now] = [this.session.moment(), performance.now()];
    this.telemetry.update(moment, now);
    this.gamePanels.show(moment, now);
    this.hud.show(moment, now, this.available(moment));
    setText(byId('view-person'), this.look.isOutside ? 'Third person' : 'First person');
    this.waiting.show(now, this.stage.lacksGround);
    byId('picture').setAttribute('aria-busy', String(this.stage.isLoading));
  }

  private readonly animate = (now: number): void => {
    requestAnimationFrame(this.animate);
    if (!this.display.isReady()) return;
    const replay = this.game.killCam.view();
    if (replay) {
      const { moment, camera, subject } = replay;
      this.stage.draw(moment, this.clearOfGround(moment, camera, subject) ?? camera, now);
      byId('picture').dataset.drawnAt = String(now);
      return;
    }
    const moment = this.session.moment();
    this.follow(moment);
    const camera = this.camera(moment, now);
    // With no camera, as just after a seek or a reconnection, the last picture stays.
    if (!camera) return;
    this.stage.draw(moment, camera, now);
    this.annotate(moment, camera);
    byId('picture').dataset.camera = [camera.frame, ...camera.pose.position].join(' ');
    byId('picture').dataset.drawnAt = String(now);
  };

  private camera(moment: Moment, now: number): Place | undefined {
    if (this.session.view === 'person') {
      const eyes = this.session.subject(moment);
      const wreck = this.wreckCamera.view(moment, eyes && outermost(moment, eyes).facts.id);
      if (wreck) return this.clearOfGround(moment, wreck.camera, wreck.subject);
      if (!eyes) return undefined;
      const isOutside = this.look.isOutside || !eyes.facts.character;
      return this.clearOfGround(
        moment,
        this.look.camera(moment, eyes),
        isOutside ? (helmOf(moment, eyes) ?? eyes) : undefined,
      );
    }
    const { path, proposedPath } = this.telemetry;
    this.mapCamera.follow(moment, proposedPath.length > 0 ? proposedPath : path);
    const camera = this.clearOfGround(
      moment,
      this.mapCamera.place(moment, now),
      moment.entity(this.session.focus ?? ''),
    );
    if (camera || (moment.entities().length === 0 && this.session.focus)) return camera;
    const ship =
      this.session.subject(moment) ?? nearest(moment.entities().filter(isHull), ({ facts }) => Number(facts.id));
    this.session.selected ??= ship?.facts.id;
    this.mapCamera.survey(moment, ship);
    return this.mapCamera.place(moment, now);
  }

  /** Only a camera that looks at a subject from outside may be moved. */
  private clearOfGround(moment: Moment, camera: Place | undefined, subject: Place | undefined): Place | undefined {
    return camera && subject
      ? aboveGround(moment, camera, subject, (place) => this.stage.sound(moment, place))
      : camera;
  }

  private annotate(moment: Moment, camera: Place): void {
    this.pen.begin(moment, camera);
    const eyes = this.session.view === 'person' && this.session.subject(moment);
    if (eyes) {
      const pointer = pointerTo(moment, camera, this.pen, eyes, moment.entity(this.telemetry.target ?? ''));
      const tags = nameTags(moment, camera, this.pen, eyes).filter(({ key }) => key !== pointer?.key);
      return this.labels.show(pointer ? [pointer, ...tags] : tags);
    }
    if (this.session.view === 'person') return this.labels.show([]);
    const chart = new Chart(this.session, moment, camera, this.pen, this.pick);
    chart.draw(this.telemetry.path, this.telemetry.proposedPath);
    this.labels.show(chart.labels);
  }
}
