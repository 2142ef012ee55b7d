// Every limit that a world or a client can meet. docs/limits.md lists them for users.
#pragma once

#define EP_DEFAULT_TICK_HZ 64
#define EP_MAX_TICK_HZ 240

/// Seconds, about 317,000 years. At the highest tick rate a tick number still fits a JSON number exactly.
#define EP_MAX_TIME 1e13
/// Metres per second: the speed of light. Nothing is spawned or pushed past it.
#define EP_MAX_SPEED 299792458.0
/// Metres from a frame's origin: twenty times the radius of the galaxy.
#define EP_MAX_DISTANCE 1e22
/// Metres from the galactic centre, along any axis, at which something can be put.
#define EP_MAX_REMOTENESS 2e22
/// Radians per second.
#define EP_MAX_SPIN 1e3
/// What an entity's thrust or torque can be multiplied by. Less than the least counts as 0.
#define EP_MAX_ENGINE_SCALE 100
#define EP_MIN_ENGINE_SCALE 1e-6
#define EP_MAX_ECCENTRICITY 1e9
/// Metres from a star to the edge of its system.
#define EP_MAX_REACH 1e16

#define EP_MAX_ENTITIES 4000000
/// Entities that coast within `EP_VICINITY` metres of a spawn, or that are in the surface frame or interior of one.
#define EP_MAX_CROWD 4500
#define EP_VICINITY 5000.0
/// Others of like or greater size that an entity can touch in one tick. It passes through any more.
#define EP_MAX_NEIGHBOURS 64
/// Boxes in an interior's volume or colliders, copies included, and its seats, spawn points or ports.
#define EP_MAX_PARTS_OF_CLASS 1000
#define EP_MAX_DOORS 60
/// Of one class in all, with its parts' and with copies.
#define EP_MAX_COLLIDERS 5000
#define EP_MAX_TRIANGLES 100000
#define EP_MAX_CONVEX_POINTS 64
#define EP_MAX_STOPS 16
#define EP_MAX_ZONES 100
#define EP_MAX_ZONE_RADIUS 1e5
/// Interiors within interiors.
#define EP_MAX_NESTING 8
/// Metres that a ray may span.
#define EP_MAX_RAY 1e4
#define EP_MAX_SENSOR_RANGE 1e22
#define EP_MAX_SIGNATURE 1e6
/// Metres within which a watch from an entity is sent shots and hits, unless it chooses another range.
#define EP_DEFAULT_COMBAT_RANGE 1e4
/// Of one class.
#define EP_MAX_WEAPONS 32
#define EP_MAX_WEAPON_RANGE 1e6
#define EP_MAX_AMMUNITION 1000000000
/// In flight at once, and the seconds that one may last.
#define EP_MAX_SHOTS 100000
#define EP_MAX_SHOT_SECONDS 600
/// Seconds that lag compensation can go back, and that it does unless the world says otherwise.
#define EP_MAX_REWIND_SECONDS 1
#define EP_DEFAULT_REWIND_SECONDS 0.5
/// Past poses are kept around so many of an account's entities, and for so many entities in all.
#define EP_MAX_RECORDED_SHOOTERS 16
#define EP_MAX_RECORDED_POSES 10000
/// Metres. In a world that sets its own bound, they are kept so far around players who have no beam too.
#define EP_UNARMED_RECORD_RADIUS 1000.0
/// Entities whose triggers one connection can hold at once.
#define EP_MAX_HELD_TRIGGERS 4
/// Metres that a search for entities may span.
#define EP_MAX_NEAR_RADIUS 1e5
#define EP_MAX_NEIGHBOURS_LISTED 2000

#define EP_MAX_KEYS 1000000
#define EP_MAX_TIMERS 100000
/// The text of all world data and timers together.
#define EP_MAX_WORLD_DATA_BYTES (256 << 20)
/// A page of keys or timers ends before it has more than this.
#define EP_MAX_KEY_PAGE_BYTES (256 << 10)
/// Accounts that one custom event can name.
#define EP_MAX_RECIPIENTS 4096

#define EP_MAX_SYSTEMS 1000
#define EP_MAX_CLASSES 1000
#define EP_MAX_BODIES_PER_PARENT 1000
#define EP_MAX_PADS_PER_BODY 1000
/// Generated bodies that have pads.
#define EP_MAX_GENERATED_BODIES 4000
/// Planets are at depth 1 and their moons at depth 2.
#define EP_MAX_BODY_DEPTH 4

// Sizes of text, in bytes of UTF-8.
#define EP_MAX_NAME_BYTES 128
#define EP_MAX_SYSTEM_ID_BYTES 32
#define EP_MAX_TEXT_BYTES 4096
#define EP_MAX_DATA_BYTES 16384
/// A key of world data, or the name of a timer or a custom event.
#define EP_MAX_KEY_BYTES 256
/// Holds the longest frame id and its terminator.
#define EP_FRAME_ID_SIZE 96

/// Looks that one planning query may spend on a path, and samples on a closest approach.
#define EP_MAX_PLAN_WORK 4000
#define EP_MAX_PATH_SEGMENTS 256
#define EP_MAX_PLAN_BURNS 9
/// Looks that the search for a transfer may spend on flying all that it finds.
#define EP_MAX_TRANSFER_WORK 200000
/// Departures of a porkchop table, and flight times.
#define EP_MAX_PORKCHOP_SIDE 200
/// Metres that a search for systems may span, about 53 light years.
#define EP_MAX_SEARCH_RADIUS 5e17
/// Records in one page of a list, or in one snapshot.
#define EP_MAX_PAGE 10000
/// Samples along each side of a terrain patch.
#define EP_MAX_PATCH_SIDE 65

#define EP_MAX_WARP 1e12
/// The most that players may ask for, unless the world says otherwise. Time would last three years at this rate.
#define EP_DEFAULT_PLAYER_WARP 1e5

/// Maneuvers that a player may have in one entity's queue, and of those, timed for any one second.
#define EP_MAX_PLAYER_MANEUVERS 256
#define EP_MAX_PLAYER_MANEUVERS_AT_ONCE 16
/// Where propellant is no limit, a player can save up this many seconds of thrust for impulses.
#define EP_MAX_HULL_IMPULSE_SECONDS 3600
#define EP_MAX_JETPACK_IMPULSE_SECONDS 10
/// A world's script, with its modules.
#define EP_MAX_SCRIPT_BYTES (4 << 20)
#define EP_MAX_SCRIPT_MODULES 256
#define EP_MAX_SCRIPT_HANDLERS 1024
/// Lua instructions, or other work that takes as long: in one call of a handler, and in loading or `start`.
#define EP_MAX_SCRIPT_STEPS 2000000
#define EP_MAX_SCRIPT_START_STEPS 50000000
#define EP_MAX_SCRIPT_MEMORY_MIB 32
#define EP_MAX_SCRIPT_STRING_MIB 1
/// Handlers of events that other handlers raised in the same tick: how deep they may go, and their steps in all.
#define EP_MAX_SCRIPT_CHAIN 32
#define EP_MAX_SCRIPT_CHAIN_STEPS 20000000
#define EP_MAX_SCRIPT_LOG_LINES_PER_SECOND 100

#define EP_MAX_WORLD_FILE_BYTES (256 << 20)
/// All of a world file but its commands.
#define EP_MAX_OUTLINE_BYTES (16 << 20)
#define EP_MAX_OUTLINE_VALUES 1000000
#define EP_MAX_JSON_DEPTH 64
/// For a game's own data, which must leave room for the messages that carry it.
#define EP_MAX_DATA_DEPTH 48
#define EP_MAX_REQUEST_BYTES (1 << 20)
/// An admin's request, or a world file's command, has room for any class.
#define EP_MAX_ADMIN_REQUEST_BYTES (64 << 20)
#define EP_MAX_ADMIN_REQUEST_VALUES 2000000
/// Values in one request, unless it is an admin's. A message's data can hold fewer than half as many.
#define EP_MAX_PLAYER_REQUEST_VALUES 20000
/// Of players and spectators.
#define EP_MAX_CONNECTIONS 8192
/// Room beyond those, for admins, probes, and connections that have not said hello yet.
#define EP_SPARE_CONNECTIONS 256
#define EP_MAX_WATCHES 16
/// Seconds of the world's time that a kill-cam shows.
#define EP_DEFAULT_KILL_CAM_SECONDS 30
#define EP_MAX_KILL_CAM_SECONDS 120
/// Wall seconds for which a ticket to a private replay is good, and after which a kill-cam is closed.
#define EP_REPLAY_TICKET_SECONDS 300
/// Private replays at once, and the entities in their copies of the world. One is always allowed.
#define EP_MAX_PRIVATE_REPLAYS 64
#define EP_MAX_PRIVATE_REPLAY_ENTITIES 1000000
/// Seconds of work in a second for all of them together: on a live server, and on one that serves a replay.
#define EP_LIVE_REPLAY_SHARE 0.25
#define EP_SERVED_REPLAY_SHARE 0.75

// A share: what an account that is no admin may take of the server, or the guests of one address between them.
#define EP_MAX_CONNECTIONS_PER_ACCOUNT 8
#define EP_MAX_GUESTS_PER_ADDRESS 256
/// A query about the future counts as `EP_COST_OF_PLANNING` requests. Each connection may give as many inputs again.
#define EP_MAX_REQUESTS_PER_SECOND 500
#define EP_COST_OF_PLANNING 50
/// Seconds of the server's work in a second, and how many of them can be saved up.
#define EP_WORK_SHARE 0.1
#define EP_WORK_BURST 0.25
/// While more than this waits to be read, its requests wait too.
#define EP_OUTPUT_SHARE_BYTES (4 << 20)
/// Bytes of messages in a second, and how many may be sent at once, or be waiting for their recipients.
#define EP_MESSAGE_BYTES_PER_SECOND (256 << 10)
#define EP_MESSAGE_BURST_BYTES (1 << 20)
/// A page of a list, or a JSON snapshot, ends once its entities have this much data.
#define EP_MAX_PAGE_DATA_BYTES (8 << 20)

/// An autopilot plans afresh after each burn and stage, and gives up after this many times.
#define EP_MAX_AUTOPILOT_PLANS 200
/// Or after this many in a row that each came within a second of the one before, since planning is dear.
#define EP_MAX_HASTY_PLANS 8
/// Steps of rehearsal and search for one plan, of about 0.2 µs each.
#define EP_MAX_GUIDANCE_STEPS 150000
#define EP_MAX_APPROACH_OFFSET 1e5

#define EP_MAX_ACCESS_LIST 1000
/// Keyed commands that are remembered for each account.
#define EP_MAX_RECEIPTS 256
/// How far back a subscription to events can start.
#define EP_MAX_RECENT_EVENTS 50000
#define EP_MAX_RECENT_EVENT_BYTES (24 << 20)
/// Replies and events that may wait for one client before it is dropped.
#define EP_MAX_BACKLOG_BYTES (32 << 20)
/// The same for all clients together, by default, with the requests that wait for their turn.
#define EP_DEFAULT_TOTAL_BACKLOG_BYTES (256 << 20)
/// A client that reads nothing of what waits for it for this long is dropped.
#define EP_MAX_STALL_SECONDS 60
#define EP_MAX_DATAGRAM_BYTES 1200
#define EP_HELLO_TIMEOUT_SECONDS 10
