---@meta
-- What an Epicycle script can call. `epicycle reference lua` prints this file.

---@alias Vector number[] x, y and z.
---@alias Quaternion {w: number?, x: number?, y: number?, z: number?}

---@class Event
---@field event EventKind
---@field seq integer
---@field tick integer
---@field time number
---@field entity? string
---@field other? string
---@field account? string
---@field frame? string
---@field position? Vector
---@field velocity? Vector
---@field [string] any

---@class Caller
---@field account string
---@field role "player"|"admin"
---@field guest boolean
---@field entity? string The one that the world gave them.

---JSON's null, where nil would leave nothing: in a list, or to delete a key in a merge.
---@type lightuserdata
null = nil

---Marks a table as a list, so that it is [] and not {} when it is empty.
---@param items? table
---@return table
function list(items) end

---Registers a handler for each event of a kind, or for the world's start.
---@param kind EventKind|"start"
---@param handler fun(event: Event)
function on(kind, handler) end

---Registers a handler for `action.call`. What it returns is the result.
---@param name string
---@param handler fun(caller: Caller, params: any): any
function action(name, handler) end

---Ends an action, undoes it, and gives its caller an error with this text.
---@param text string
function refuse(text) end

---As `call`, but a method that fails gives nil, the message and the reason.
---@param method Method
---@param params? table
---@return table?, string?, string?
function try_call(method, params) end

---@alias EventKind
---| "burn"
---| "burn_started"
---| "maneuver_failed"
---| "frame_changed"
---| "landed"
---| "lifted_off"
---| "collision"
---| "destroyed"
---| "removed"
---| "command_failed"
---| "docked"
---| "undocked"
---| "door_opened"
---| "door_closed"
---| "sat_down"
---| "stood_up"
---| "picked_up"
---| "dropped"
---| "teleported"
---| "player_joined"
---| "player_left"
---| "patched"
---| "part_arrived"
---| "part_blocked"
---| "zone_entered"
---| "zone_left"
---| "timer"
---| "custom"
---| "script_failed"
---| "shot"
---| "shot_crossed"
---| "hit"
---| "replay_granted"
---| "arrived"
---| "autopilot_failed"
---| "node_left"
---| "node_entered"

---@alias Method
---| "entity.spawn" # Creates an entity. Returns its `id`.
---| "entity.remove" # Removes an entity, and releases whatever it holds.
---| "entity.control" # Sets the controls of a ship or a jetpack, which hold until they are changed.
---| "maneuver.add" # Queues a burn. Returns its `id`.
---| "maneuver.edit" # Changes a queued burn, which keeps its place in the queue.
---| "maneuver.cancel" # Drops a burn, even one that is under way.
---| "entity.push" # Gives an impulse to something that is loose or in flight.
---| "character.control" # Sets how a character walks, which holds until it is changed, and turns it.
---| "character.sit" # Takes a seat that is within reach.
---| "character.stand" # Leaves the seat. The hull's controls stay as they are.
---| "character.pick_up" # Takes a prop in hand.
---| "character.drop" # Lets go of the prop that is in hand.
---| "prop.bolt" # Fixes a prop where it is in its frame.
---| "door.set" # Opens or closes one of a hull's doors.
---| "hull.dock" # Docks, if two ports are near enough to catch.
---| "hull.undock" # Lets go of the host, with no push.
---| "entity.set" # Changes what is given, and leaves the rest.
---| "entity.teleport" # Puts an entity somewhere else, with all that it holds.
---| "entity.destroy" # Removes an entity as a crash would, with a `destroyed` event.
---| "player.spawn" # Gives a player the world's `players.spawn`, unless they have it. Returns its `id`. A player may ask only for their own.
---| "player.join" # Marks a player's arrival. The server does this at their first connection.
---| "player.leave" # Does what the world asks when a player goes. The server does this after their last connection.
---| "class.set" # Adds a class, or retunes the one of that name, with all its entities.
---| "pad.set" # Adds a pad, or replaces the one of that name. What stands there moves with the ground.
---| "body.add" # Appends a planet or a moon.
---| "world.set" # Replaces what players get, and may do.
---| "part.move" # Sends a lift, a door or another moving part to one of its stops.
---| "data.set" # Sets or deletes a key of world data.
---| "timer.set" # Has a `timer` event raised at a time. It replaces any timer of that name.
---| "timer.cancel" # Drops a timer, if there is one of that name.
---| "event.emit" # Raises a `custom` event, by default for everyone.
---| "replay.grant" # Offers an account a kill-cam: the last seconds, as one entity saw them.
---| "weapon.fire" # Fires one shot, and returns its `id`. A turret with a seat is only for whoever sits there.
---| "weapon.reload" # Sets the ammunition that a weapon has left.
---| "autopilot.set" # Has a ship fly itself, until it raises `arrived` or `autopilot_failed`.
---| "world.get" # Returns `tick`, `time`, `warp`, and unless sensors limit what you see, `hash` and `stats` on the server's work.
---| "world.definition" # Returns the world's seed, systems and classes, as a world file would give them.
---| "entity.get" # Returns an entity's record.
---| "maneuver.list" # Returns an entity's `maneuvers`, each with the time that it is `due` once that is known, and the speed `remaining` of a finite burn under way.
---| "frame.get" # Returns a frame's record, with its `chain` from the root and the `bodies` that orbit it.
---| "class.get" # Returns a class as a world file would give it, with its colliders, doors, seats and ports.
---| "ray.cast" # Returns whether there is a `hit`, and its `distance`, `position`, `normal` and `entity`, which is null for the ground.
---| "entity.near" # Returns the `entities` within a radius, in any frame and the nearest first, each with its `id`, `distance` and `position`.
---| "entity.list" # Returns `entities` in order of id, and `next` if there are more.
---| "system.list" # Returns the `systems` near a point, nearest first.
---| "data.get" # Returns a key's `value`, or null. To all but admins, a key that is not public is absent.
---| "data.list" # Returns `entries` in order of `key`, each with its `value` and whether it is `public`, and `next` if there are more. All but admins get only the public ones.
---| "timer.list" # Returns `timers` in order of `name`, each with the `time` at which it next fires, and `next` if there are more.
---| "terrain.get" # Returns the `height` of the ground or the sea over the radius, the sea's `depth`, and the `normal` and `position` in the body's fixed frame.
---| "terrain.patch" # Returns `heights`, `depths`, `normals` and `positions` on a square grid: rows from north to south, each from west to east.
---| "path.get" # Returns the `segments` of an entity's path through its queued burns and future spheres.
---| "path.approach" # Returns the `time`, `distance` and `speed` of the closest approach, `searched_until`, and whether the search was `complete`.
---| "plan.circularize" # Plans one burn into a circular orbit.
---| "plan.hohmann" # Plans half an ellipse to another orbit, waiting for the window if there is a target.
---| "plan.plane_change" # Plans one burn that turns the orbit where that is cheapest.
---| "plan.intercept" # Plans the cheapest Lambert transfer with that flight time, of any number of revolutions.
---| "plan.match_velocity" # Plans one burn that takes the target's velocity.
---| "plan.transfer" # Plans the burns to a circular orbit around any body of the system, from its best window.
---| "plan.porkchop" # Returns `departure_times`, `flight_times`, and a transfer's estimated `delta_v` for each pair of them.
---| "batch" # Applies commands in one transaction, tick and commit: all or none. Returns their `ids`.

---Carries out a command or a query as an admin, and returns its result. One that fails raises an error.
---@param method Method
---@param params? table
---@return table
---@overload fun(method: "entity.spawn", params: Params.entity.spawn): table
---@overload fun(method: "entity.remove", params: Params.entity.remove): table
---@overload fun(method: "entity.control", params: Params.entity.control): table
---@overload fun(method: "maneuver.add", params: Params.maneuver.add): table
---@overload fun(method: "maneuver.edit", params: Params.maneuver.edit): table
---@overload fun(method: "maneuver.cancel", params: Params.maneuver.cancel): table
---@overload fun(method: "entity.push", params: Params.entity.push): table
---@overload fun(method: "character.control", params: Params.character.control): table
---@overload fun(method: "character.sit", params: Params.character.sit): table
---@overload fun(method: "character.stand", params: Params.character.stand): table
---@overload fun(method: "character.pick_up", params: Params.character.pick_up): table
---@overload fun(method: "character.drop", params: Params.character.drop): table
---@overload fun(method: "prop.bolt", params: Params.prop.bolt): table
---@overload fun(method: "door.set", params: Params.door.set): table
---@overload fun(method: "hull.dock", params: Params.hull.dock): table
---@overload fun(method: "hull.undock", params: Params.hull.undock): table
---@overload fun(method: "entity.set", params: Params.entity.set): table
---@overload fun(method: "entity.teleport", params: Params.entity.teleport): table
---@overload fun(method: "entity.destroy", params: Params.entity.destroy): table
---@overload fun(method: "player.spawn", params: Params.player.spawn): table
---@overload fun(method: "player.join", params: Params.player.join): table
---@overload fun(method: "player.leave", params: Params.player.leave): table
---@overload fun(method: "class.set", params: Params.class.set): table
---@overload fun(method: "pad.set", params: Params.pad.set): table
---@overload fun(method: "body.add", params: Params.body.add): table
---@overload fun(method: "world.set", params: Params.world.set): table
---@overload fun(method: "part.move", params: Params.part.move): table
---@overload fun(method: "data.set", params: Params.data.set): table
---@overload fun(method: "timer.set", params: Params.timer.set): table
---@overload fun(method: "timer.cancel", params: Params.timer.cancel): table
---@overload fun(method: "event.emit", params: Params.event.emit): table
---@overload fun(method: "replay.grant", params: Params.replay.grant): table
---@overload fun(method: "weapon.fire", params: Params.weapon.fire): table
---@overload fun(method: "weapon.reload", params: Params.weapon.reload): table
---@overload fun(method: "autopilot.set", params: Params.autopilot.set): table
---@overload fun(method: "entity.get", params: Params.entity.get): table
---@overload fun(method: "maneuver.list", params: Params.maneuver.list): table
---@overload fun(method: "frame.get", params: Params.frame.get): table
---@overload fun(method: "class.get", params: Params.class.get): table
---@overload fun(method: "ray.cast", params: Params.ray.cast): table
---@overload fun(method: "entity.near", params: Params.entity.near): table
---@overload fun(method: "entity.list", params: Params.entity.list): table
---@overload fun(method: "system.list", params: Params.system.list): table
---@overload fun(method: "data.get", params: Params.data.get): table
---@overload fun(method: "data.list", params: Params.data.list): table
---@overload fun(method: "timer.list", params: Params.data.list): table
---@overload fun(method: "terrain.get", params: Params.terrain.get): table
---@overload fun(method: "terrain.patch", params: Params.terrain.patch): table
---@overload fun(method: "path.get", params: Params.path.get): table
---@overload fun(method: "path.approach", params: Params.path.approach): table
---@overload fun(method: "plan.circularize", params: Params.plan.circularize): table
---@overload fun(method: "plan.hohmann", params: Params.plan.hohmann): table
---@overload fun(method: "plan.plane_change", params: Params.plan.plane_change): table
---@overload fun(method: "plan.intercept", params: Params.plan.intercept): table
---@overload fun(method: "plan.match_velocity", params: Params.plan.match_velocity): table
---@overload fun(method: "plan.transfer", params: Params.plan.transfer): table
---@overload fun(method: "plan.porkchop", params: Params.plan.porkchop): table
---@overload fun(method: "batch", params: Params.batch): table
function call(method, params) end

---@class Params.entity.spawn
---@field name? string # Unique, not all digits, without / or :, and no authored body's.
---@field class? string # By default, probe.
---@field frame? string # Any frame, by default the first system's. The entity then moves to where it belongs.
---@field position? Vector # Of its centre. In an interior, by default a free spawn point.
---@field velocity? Vector # In the frame.
---@field orbit? Params.entity.spawn.orbit # In place of a position and a velocity.
---@field surface? Params.entity.spawn.surface # On the ground, in place of a frame, a position and a velocity.
---@field orientation? Quaternion # In the frame.
---@field rotation_deg? Vector # Pitch, yaw and roll, in place of an orientation.
---@field angular_velocity? Vector # In the frame's axes.
---@field propellant? number # By default its tanks are full.
---@field owner? string # The account that may control it.
---@field access? (Params.entity.spawn.access|string)[] # Other accounts that may use it and see into it, or "*" for all.
---@field data? any # The game's own, saved and shown with the entity.
---@field owner_data? any # The same, shown only to its owner and admins.
---@field server_data? any # The same, shown only to admins.

---@class Params.entity.remove
---@field entity string # An id or a name.

---@class Params.entity.control
---@field entity string # An id or a name.
---@field thrust? Vector # From -1 to 1 along the hull's axes. Full ahead is [0, 0, -1].
---@field torque? Vector # From -1 to 1 about the hull's axes. It overrides a hold.
---@field assist? boolean # Torque asks for a rate of turn and, near the ground, thrust for a velocity.
---@field hold? "none"|"prograde"|"retrograde"|"normal"|"antinormal"|"radial_out"|"radial_in"|"target"|"surface_up" # Where to keep the nose, or for surface_up the roof.
---@field target? string # An entity or a body to hold. Empty text clears it.

---@class Params.maneuver.add
---@field entity string # An id or a name.
---@field trigger Params.maneuver.add.trigger|"periapsis"|"apoapsis"|"ascending_node"|"descending_node"|"sphere_entry"|"sphere_exit" # When to burn.
---@field delta_v Params.maneuver.add.delta_v|Vector # The change of velocity.
---@field finite? boolean # Turn and fly it with the engine, centred on the trigger.

---@class Params.maneuver.edit
---@field entity string # An id or a name.
---@field id string # The maneuver.
---@field trigger? Params.maneuver.add.trigger|"periapsis"|"apoapsis"|"ascending_node"|"descending_node"|"sphere_entry"|"sphere_exit" # A new trigger.
---@field delta_v? Params.maneuver.add.delta_v|Vector # A new change of velocity.
---@field finite? boolean # Whether to fly it with the engine.

---@class Params.maneuver.cancel
---@field entity string # An id or a name.
---@field id? string # The maneuver. By default, all of them.

---@class Params.entity.push
---@field entity string # An id or a name.
---@field impulse Vector # In newton seconds, in the axes of its frame.
---@field point? Vector # Where, in its own axes. By default, at its centre.

---@class Params.character.control
---@field entity string # An id or a name.
---@field move? Vector # From -1 to 1 along its own X and Z. Straight ahead is [0, 0, -1].
---@field run? boolean # Move at its running speed.
---@field jump? boolean # Jump once, if it is on the ground.
---@field yaw_deg? number # Face this way in its present frame: 0 is -Z, or in a ring +Y.
---@field pitch_deg? number # Look up or down, stopping at 89.9. A weightless character turns whole.
---@field roll_deg? number # With a yaw or a pitch, leans a weightless character to its left, so that it can take any attitude.

---@class Params.character.sit
---@field entity string # An id or a name.
---@field seat? string # By default, the nearest that is free. An absent player gives theirs up.

---@class Params.character.stand
---@field entity string # An id or a name.

---@class Params.character.pick_up
---@field entity string # An id or a name.
---@field prop string # One within reach, and no heavier than the character.

---@class Params.character.drop
---@field entity string # An id or a name.
---@field speed? number # Throw it the way that the character looks, at up to 50.

---@class Params.prop.bolt
---@field entity string # An id or a name.
---@field bolted boolean # False frees it.

---@class Params.door.set
---@field entity string # An id or a name.
---@field door string # Its name in the hull's class.
---@field open boolean # False closes it.

---@class Params.hull.dock
---@field entity string # An id or a name.
---@field target string # The hull that becomes its host.
---@field port? string # By default, the nearest that is free.
---@field target_port? string # The same, on the target.

---@class Params.hull.undock
---@field entity string # An id or a name.

---@class Params.entity.set
---@field entity string # An id or a name.
---@field name? string # Empty text clears it.
---@field owner? string # Empty text clears it.
---@field propellant? number # Up to what its tanks hold.
---@field extra_mass? number # Cargo, on top of its class's mass.
---@field access? (Params.entity.spawn.access|string)[] # Other accounts that may use it and see into it, or "*" for all.
---@field data? any # The game's own, saved and shown with the entity.
---@field owner_data? any # The same, shown only to its owner and admins.
---@field server_data? any # The same, shown only to admins.
---@field merge? any # Merged into its `data` by RFC 7386, where null removes a key.
---@field thrust_scale? number # Multiplies its class's thrust. At 0 its burns fail.
---@field torque_scale? number # Multiplies its class's torque. At 0 nothing steers it.

---@class Params.entity.teleport
---@field entity string # An id or a name.
---@field frame? string # Any frame, by default the first system's. The entity then moves to where it belongs.
---@field position? Vector # Of its centre. In an interior, by default a free spawn point.
---@field velocity? Vector # In the frame.
---@field orbit? Params.entity.spawn.orbit # In place of a position and a velocity.
---@field surface? Params.entity.spawn.surface # On the ground, in place of a frame, a position and a velocity.
---@field orientation? Quaternion # In the frame.
---@field rotation_deg? Vector # Pitch, yaw and roll, in place of an orientation.
---@field angular_velocity? Vector # In the frame's axes.

---@class Params.entity.destroy
---@field entity string # An id or a name.

---@class Params.player.spawn
---@field account string # The player's.
---@field spawn? Params.player.spawn.spawn # For admins: what to use in place of the world's. An entity that they already have is only moved.

---@class Params.player.join
---@field account string # The player's.

---@class Params.player.leave
---@field account string # The player's.
---@field forget? boolean # Remove the entity that they were given, even if the world keeps absent players.

---@class Params.class.set
---@field class Params.class.set.class # The whole of it.

---@class Params.pad.set
---@field body string # A planet or a moon, authored or generated.
---@field pad Params.pad.set.pad # The whole of it.

---@class Params.body.add
---@field parent string # An authored star, planet or moon.
---@field body Params.body.add.body # It takes the next number.

---@class Params.world.set
---@field players Params.world.set.players # The whole of it.

---@class Params.part.move
---@field entity string # An id or a name.
---@field part string # Its name in the hull's class.
---@field stop string # One of that part's stops.

---@class Params.data.set
---@field key string # The name of the value, and no idempotency key.
---@field value? any # Null or none deletes the key.
---@field public? boolean # Let anyone read it. Otherwise only admins may, whatever it was before.

---@class Params.timer.set
---@field name string # Any text.
---@field time? number # A world time, not in the past.
---@field after? number # Seconds from now, in place of a time. By default, `every`.
---@field every? number # Repeat with this period, of at least one tick.
---@field data? any # For its event.

---@class Params.timer.cancel
---@field name string # That which it was set with.

---@class Params.event.emit
---@field name string # Any text.
---@field data? any # The game's own.
---@field entity? string # What it is about. Without `to`, it goes to those who see this.
---@field to? (Params.entity.spawn.access|string)[] # An account, or a list of them. No other player gets it.
---@field region? string # A star or a body. In a cluster, the node that hosts it raises the event.

---@class Params.replay.grant
---@field account string # Who may watch.
---@field entity string # The viewpoint. By its id, it may be one that is gone.
---@field seconds? number # How far back it starts, 30 by default.

---@class Params.weapon.fire
---@field entity string # An id or a name.
---@field weapon string # Its name in the entity's class.
---@field direction? Vector # In the entity's axes. By default, the way that the weapon points.
---@field seen_at? number # The world time that the shooter's screen showed. A beam is judged against it.
---@field account? string # For admins: who its hit names. By default, the gunner, the pilot or the owner.
---@field outcome? Params.weapon.fire.outcome # For admins: what a beam struck. The server journals this when it has rewound.

---@class Params.weapon.reload
---@field entity string # An id or a name.
---@field weapon string # Its name in the entity's class.
---@field ammunition? number # The shots that it is left with. By default, all that it holds.

---@class Params.autopilot.set
---@field entity string # An id or a name.
---@field mode "none"|"orbit"|"land"|"dock"|"approach"|"ram" # What to do. The mode none switches it off.
---@field altitude? number # To orbit: the height of a circle over the radius.
---@field inclination_deg? number # To orbit. By default, whichever is cheapest.
---@field surface? Params.entity.spawn.surface # To land: a place on the ground.
---@field target? string # What to land in, dock to, approach or ram.
---@field port? string # To dock: the target's. By default, the nearest that is free.
---@field offset? Vector # To approach: in the target's axes. By default, just clear of it.

---@class Params.entity.get
---@field entity string # An id or a name.
---@field frame? string # Describe it in this frame, rather than its own.

---@class Params.maneuver.list
---@field entity string # An id or a name.

---@class Params.frame.get
---@field frame string # An id or a name.
---@field time? number # Any world time, by default the present.

---@class Params.class.get
---@field class string # Its name.

---@class Params.ray.cast
---@field frame string # By default only what is in it can be hit, with its ground or walls.
---@field origin? Vector # In the frame.
---@field direction Vector # Of any length.
---@field range? number # 100 by default.
---@field ignore? string # An entity to pass through.
---@field through_frames? boolean # Hit whatever is in the way, in any frame.
---@field time? number # Cast through frames as things were at this recent world time. The result has the `time` that was used.

---@class Params.entity.near
---@field frame? string # The frame of the positions.
---@field entity? string # In place of a frame: positions are in this one's own axes.
---@field position? Vector # The middle of the search.
---@field radius number # Within which their centres are. At most 100 km.
---@field limit? integer # 100 by default.

---@class Params.entity.list
---@field frame? string # Only those in this frame or below it.
---@field class? string # Only those of this class.
---@field owner? string # Only those of this account.
---@field search? string # Only those with this id, or with this in their name, class or owner. A to Z match a to z.
---@field after? string # Only higher ids: the `next` of the page before.
---@field limit? integer # The size of a page, 1,000 by default.

---@class Params.system.list
---@field frame string # Where to search from.
---@field position? Vector # A point of that frame, by default its origin.
---@field radius? number # By default, 15 light years.
---@field limit? integer # The most to list, 100 by default.

---@class Params.data.get
---@field key string # The whole of it.

---@class Params.data.list
---@field prefix? string # Only those that start with this.
---@field after? string # Only later ones: the `next` of the page before.
---@field limit? integer # The most in a page, 1,000 by default.

---@class Params.terrain.get
---@field body string # A planet or a moon.
---@field latitude_deg? number # North is positive.
---@field longitude_deg? number # East is positive.

---@class Params.terrain.patch
---@field body string # A planet or a moon.
---@field latitude_deg? number # North is positive.
---@field longitude_deg? number # East is positive.
---@field spacing number # Metres between samples, on the plane that touches the radius at the centre.
---@field side? integer # Samples along each side, 33 by default.
---@field brief? boolean # Leave out the normals and positions, which are most of its size.

---@class Params.path.get
---@field entity string # An id or a name.
---@field duration? number # Seconds to look ahead. By default, until one orbit after the last thing happens.
---@field maneuvers? (Params.path.get.maneuvers)[] # Burns to fly as if they were queued after the others.

---@class Params.path.approach
---@field entity string # An id or a name.
---@field duration? number # Seconds to look ahead. By default, until one orbit after the last thing happens.
---@field target string # An entity or a body.

---@class Params.plan.circularize
---@field entity string # An id or a name.
---@field body? string # Start once the ship is in this body's sphere.
---@field after? number # Start no earlier than this world time.
---@field trigger? Params.maneuver.add.trigger|"periapsis"|"apoapsis"|"ascending_node"|"descending_node"|"sphere_entry"|"sphere_exit" # Where. By default the apoapsis, or the periapsis if the orbit leaves the sphere.

---@class Params.plan.hohmann
---@field entity string # An id or a name.
---@field body? string # Start once the ship is in this body's sphere.
---@field after? number # Start no earlier than this world time.
---@field target? string # An entity to meet, or a body to fly past, around the same centre.
---@field altitude? number # Of the circular orbit to end in. With a target body, of the periapsis over that.
---@field radius? number # Of the circular orbit to end in.
---@field standoff? number # Metres from a target entity's centre at which to stop.
---@field trigger? Params.maneuver.add.trigger|"periapsis"|"apoapsis"|"ascending_node"|"descending_node"|"sphere_entry"|"sphere_exit" # When to leave, if there is no target. By default, at the next periapsis.

---@class Params.plan.plane_change
---@field entity string # An id or a name.
---@field body? string # Start once the ship is in this body's sphere.
---@field after? number # Start no earlier than this world time.
---@field inclination_deg? number # The inclination to end with.
---@field target? string # An entity or a body whose plane to take.

---@class Params.plan.intercept
---@field entity string # An id or a name.
---@field body? string # Start once the ship is in this body's sphere.
---@field after? number # Start no earlier than this world time.
---@field target string # An entity to meet, or a body to fly past.
---@field flight_time number # Seconds from the first burn to the arrival.
---@field altitude? number # Of the periapsis over a target body. By default, a tenth of its radius over its air and ground.
---@field standoff? number # Metres from a target entity's centre at which to stop.
---@field trigger? Params.maneuver.add.trigger|"periapsis"|"apoapsis"|"ascending_node"|"descending_node"|"sphere_entry"|"sphere_exit" # When to leave. By default, at the cheapest point of the next orbit.

---@class Params.plan.match_velocity
---@field entity string # An id or a name.
---@field body? string # Start once the ship is in this body's sphere.
---@field after? number # Start no earlier than this world time.
---@field target string # An entity or a body.
---@field standoff? number # Metres from a target entity's centre at which to stop.
---@field trigger? Params.maneuver.add.trigger|"periapsis"|"apoapsis"|"ascending_node"|"descending_node"|"sphere_entry"|"sphere_exit" # When. By default, at the closest approach within one orbit.

---@class Params.plan.transfer
---@field entity string # An id or a name.
---@field body? string # Start once the ship is in this body's sphere.
---@field after? number # Start no earlier than this world time.
---@field before? number # Leave no later than this world time. By default, within two windows.
---@field target string # A body of the ship's system, or its star.
---@field altitude number # Of the circular orbit to end in.
---@field inclination_deg? number # Of that orbit, to the target's equator. By default, the cheapest.
---@field flight_time? number # Seconds from leaving to the last burn. By default, the cheapest.

---@class Params.plan.porkchop
---@field entity string # An id or a name.
---@field body? string # Start once the ship is in this body's sphere.
---@field after? number # Start no earlier than this world time.
---@field before? number # Leave no later than this world time. By default, within two windows.
---@field target string # A body of the ship's system, or its star.
---@field altitude number # Of the circular orbit to end in.
---@field departures? integer # How many, from `after` to `before`. By default, 40.
---@field flight_times? integer # How many. By default, 40.
---@field min_flight_time? number # By default, about a third of a Hohmann transfer's.
---@field max_flight_time? number # By default, about twice a Hohmann transfer's.

---@class Params.batch
---@field commands (Params.batch.commands)[] # In order.
---@field key? string # As for a command: sending the batch again returns its first result.

---@class Params.entity.spawn.orbit
---@field semi_major_axis? number # The size, negative for a hyperbola.
---@field periapsis? number # The size, as the least distance from the centre.
---@field altitude? number # The size, as the periapsis's height over the radius.
---@field eccentricity? number # 0 for a circle, 1 for a parabola.
---@field inclination_deg? number # Against the frame's XZ plane.
---@field ascending_node_deg? number # From +X, anticlockwise about +Y.
---@field periapsis_argument_deg? number # From the ascending node.
---@field true_anomaly_deg? number # The phase, as the angle past the periapsis.
---@field mean_anomaly_deg? number # The phase, as an angle that grows evenly with time.
---@field epoch? number # The world time at which that phase holds. By default the present, or 0 for a body.

---@class Params.entity.spawn.surface
---@field body string # A planet or a moon.
---@field pad? string # The name of one of its pads, in place of the two angles.
---@field latitude_deg? number # North is positive.
---@field longitude_deg? number # East is positive.
---@field yaw_deg? number # 0 faces north, and 90 west.

---@class Params.entity.spawn.access
---@field name string

---@class Params.maneuver.add.trigger
---@field at? "periapsis"|"apoapsis"|"ascending_node"|"descending_node"|"sphere_entry"|"sphere_exit" # The next such point.
---@field time? number # A world time, not in the past.
---@field true_anomaly_deg? number # The next arrival at this anomaly.
---@field altitude? number # The next pass through this height over the radius.
---@field direction? "either"|"rising"|"falling" # For an altitude.
---@field body? string # Wait for this body's sphere, or its entry or exit.

---@class Params.maneuver.add.delta_v
---@field vector? Vector # In the axes of the frame that the ship is then in.
---@field prograde? number # Along the velocity.
---@field normal? number # Along r × v.
---@field radial? number # Along prograde × normal, which is outward.

---@class Params.player.spawn.spawn
---@field name? string # Unique, not all digits, without / or :, and no authored body's.
---@field class? string # By default, probe.
---@field frame? string # Any frame, by default the first system's. The entity then moves to where it belongs.
---@field position? Vector # Of its centre. In an interior, by default a free spawn point.
---@field velocity? Vector # In the frame.
---@field orbit? Params.entity.spawn.orbit # In place of a position and a velocity.
---@field surface? Params.entity.spawn.surface # On the ground, in place of a frame, a position and a velocity.
---@field orientation? Quaternion # In the frame.
---@field rotation_deg? Vector # Pitch, yaw and roll, in place of an orientation.
---@field angular_velocity? Vector # In the frame's axes.
---@field propellant? number # By default its tanks are full.
---@field owner? string # The account that may control it.
---@field access? (Params.entity.spawn.access|string)[] # Other accounts that may use it and see into it, or "*" for all.
---@field data? any # The game's own, saved and shown with the entity.
---@field owner_data? any # The same, shown only to its owner and admins.
---@field server_data? any # The same, shown only to admins.

---@class Params.class.set.class
---@field name string # What a spawn calls it.
---@field kind? "hull"|"prop"|"character"|"structure" # By default, a hull. A structure is a hull that never moves.
---@field mass? number # Without propellant. 1,000 by default, and 1e9 for a structure.
---@field propellant? number # What its tanks hold.
---@field exhaust_velocity? number # Without one, propellant is no limit.
---@field size? Vector # Its width, height and length. 2 each by default, and for a character [0.6, 1.8, 0.6].
---@field thrust? Vector # The most force along each of its axes, either way. None by default.
---@field torque? Vector # The most torque about each of its axes. None by default; a hold needs all three.
---@field drag_area? number # The drag coefficient times the area. By default, width times height.
---@field gear? Vector # A hull's four feet are at (±x, -y, ±z). By default they are its lower corners.
---@field landing_speed? number # A faster touchdown is a collision. 5 by default for a hull, and 10 otherwise.
---@field crash_speed? number # A faster one destroys it. By default, four times the landing speed for a hull, and 150 otherwise.
---@field spin? number # About its +Y, for a spawn that gives no angular velocity.
---@field interior? Params.class.set.class.interior # A hull's, which is a frame.
---@field ports? (Params.class.set.class.ports)[] # Where a hull can dock.
---@field shape? "box"|"sphere"|"capsule" # A prop's, which fills its size. A capsule stands along Y.
---@field friction? number # 0.5 by default. Two surfaces take the geometric mean.
---@field restitution? number # Two surfaces take the greater.
---@field gait? Params.class.set.class.gait # A character's.
---@field points? (Params.class.set.class.points|Vector)[] # In place of a prop's shape: their convex hull, around its centre of mass.
---@field zones? (Params.class.set.class.zones)[] # Regions that raise an event when something's centre enters or leaves.
---@field weapons? (Params.class.set.class.weapons)[] # A hull's, a structure's or a character's.
---@field sensor_range? number # In place of `players.sensor_range`, in a world that has one.
---@field signature? number # It is sensed at this many times a sensor's range, 1 by default.
---@field model? string # For clients: the path of a file to draw, under `serve --assets`.
---@field data? any # The game's own, for clients.

---@class Params.pad.set.pad
---@field name? string # For a spawn to refer to.
---@field latitude_deg? number # North is positive.
---@field longitude_deg? number # East is positive.
---@field radius? number # Of the level part, 100 by default. It blends into the land over twice as far again.
---@field height? number # Over the body's radius. By default, that of the ground or sea at its centre.

---@class Params.body.add.body
---@field name? string # Unique in the world, whatever its case.
---@field gm number # Its mass times G, in m^3/s^2.
---@field radius number # The datum for heights and altitudes.
---@field orbit Params.body.add.body.orbit # At time 0, in its parent's inertial frame.
---@field rotation_period? number # Sidereal, and negative for a retrograde spin. 0 is no spin.
---@field tilt_deg? number # The angle of its pole from its parent's +Y.
---@field tilt_node_deg? number # The axis of that tilt, from the parent's +X about its +Y.
---@field prime_meridian_deg? number # How far longitude 0 has turned from +X at time 0.
---@field atmosphere? Params.body.add.body.atmosphere # Its air, if it has any.
---@field giant? boolean # It has no ground: whatever sinks to its radius is destroyed.
---@field relief? number # The terrain stays within this height of the radius.
---@field sea_level? number # The height of its sea, if it has one.
---@field pads? (Params.pad.set.pad)[] # Level places on its ground.
---@field bodies? (Params.body.add.body)[] # Its moons.

---@class Params.world.set.players
---@field spawn? Params.player.spawn.spawn # What a new player gets, and where: a spawn with no name and no owner.
---@field on_disconnect? "neutral"|"hover"|"unchanged" # The controls of all that they own or pilot. By default, neutral.
---@field remove_absent? boolean # Remove the entity that a player was given when they leave.
---@field guests? boolean # Let anyone play without a token.
---@field finite_burns? boolean # Refuse a player's maneuver unless it is finite.
---@field max_delta_v? number # Refuse a player's impulse of more than this, in m/s.
---@field choose_warp? boolean # The clock runs at the lowest rate that a player asks for.
---@field max_warp? number # The most that a player's request counts for, 100,000 by default.
---@field max_rewind? number # The most seconds of lag that a beam is compensated for, 0.5 by default.
---@field denied? (Params.entity.spawn.access|string)[] # Methods that only admins may call.
---@field sensor_range? number # Show an account only what is within this range of what it owns, pilots or has access to.
---@field private_plans? boolean # Show an entity's maneuvers, hold and target only to who commands it.

---@class Params.weapon.fire.outcome
---@field entity? string # What it struck.
---@field ground? string # The body that it struck, in place of an entity.
---@field part? string # The door or the moving part that it struck.
---@field distance? number # From the muzzle.
---@field point? Vector # In the entity's axes, or the body's fixed ones.
---@field normal? Vector # In the same axes.

---@class Params.path.get.maneuvers
---@field trigger Params.maneuver.add.trigger|"periapsis"|"apoapsis"|"ascending_node"|"descending_node"|"sphere_entry"|"sphere_exit" # When to burn.
---@field delta_v Params.maneuver.add.delta_v|Vector # The change of velocity.

---@class Params.batch.commands
---@field method string # Any command.
---@field params any # Its params. As an entity, a maneuver or the start of a frame, "made:0" is the id that the first command made.

---@class Params.class.set.class.interior
---@field volume? (Params.class.set.class.interior.volume)[] # Whatever has its centre in these is aboard. By default, the hull's size.
---@field colliders (Params.class.set.class.interior.colliders)[] # Floors, walls and ramps. They are solid from outside too.
---@field doors? (Params.class.set.class.interior.doors)[] # Colliders that open and close.
---@field seats? (Params.class.set.class.interior.seats)[] # Places for characters to sit.
---@field spawn_points? (Params.class.set.class.interior.spawn_points)[] # For a spawn with no position.
---@field gravity? Vector # Uniform, and [0, -9.81, 0] by default.
---@field spun? boolean # Its gravity comes instead from the hull's spin about +Y.
---@field parts? (Params.class.set.class.interior.parts)[] # Lifts, doors, ramps and turrets, which take time to move.

---@class Params.class.set.class.ports
---@field name string # Unique among the class's ports.
---@field position? Vector # On the outside of the hull.
---@field rotation_deg? Vector # It faces its own -Z. Two dock face to face, with their +Y alike.

---@class Params.class.set.class.gait
---@field walk_speed? number # 2 by default.
---@field run_speed? number # By default, three times that.
---@field jump_speed? number # 4 by default.
---@field step_height? number # By default, a fifth of its height.

---@class Params.class.set.class.points
---@field position Vector

---@class Params.class.set.class.zones
---@field name string # Unique among the class's zones.
---@field position? Vector # Of its centre.
---@field size? Vector # A box's width, height and length.
---@field rotation_deg? Vector # Pitch, yaw and roll.
---@field orientation? Quaternion # In place of those angles.
---@field radius? number # A ball's, in place of a size.

---@class Params.class.set.class.weapons
---@field name string # Unique among the class's weapons.
---@field position? Vector # Of its muzzle, from the entity's centre.
---@field rotation_deg? Vector # On a hull, it points along its own -Z.
---@field speed? number # Of a shot, from the muzzle. Without one it is a beam, which hits at once.
---@field range? number # 1,000 by default. A shot expires after its range over its speed.
---@field interval? number # The least time between shots, 0.1 by default. It fires at most once a tick.
---@field arc_deg? number # How far from the way that it points it can be aimed. By default, anywhere.
---@field mass? number # Of a shot, with which it pushes a prop. 0.02 by default.
---@field ammunition? integer # The shots that it holds when full. By default there is no limit.
---@field seat? string # It is a turret, which whoever sits here aims and fires.
---@field part? string # A moving part that turns with its aim, about its first stop.

---@class Params.body.add.body.orbit
---@field semi_major_axis? number # The size, negative for a hyperbola.
---@field periapsis? number # The size, as the least distance from the centre.
---@field altitude? number # The size, as the periapsis's height over the radius.
---@field eccentricity? number # 0 for a circle, 1 for a parabola.
---@field inclination_deg? number # Against the frame's XZ plane.
---@field ascending_node_deg? number # From +X, anticlockwise about +Y.
---@field periapsis_argument_deg? number # From the ascending node.
---@field true_anomaly_deg? number # The phase, as the angle past the periapsis.
---@field mean_anomaly_deg? number # The phase, as an angle that grows evenly with time.
---@field epoch? number # The world time at which that phase holds. By default the present, or 0 for a body.
---@field period? number # By default it follows from the two masses.

---@class Params.body.add.body.atmosphere
---@field density number # In kg/m^3, at the body's radius.
---@field scale_height number # The climb over which density falls by a factor of e.
---@field ceiling? number # The altitude where the air ends. By default, where it thins to 1e-7 kg/m^3.

---@class Params.class.set.class.interior.volume
---@field position? Vector # Of its centre, from the hull's.
---@field rotation_deg? Vector # Pitch, yaw and roll.
---@field orientation? Quaternion # In place of those angles.
---@field size Vector # Its width, height and length.
---@field copies? integer # How many there are, each turned about the hull's +Y from the last.
---@field turn_deg? number # From one copy to the next. By default they make a full circle.

---@class Params.class.set.class.interior.colliders
---@field position? Vector # Of its centre, from the hull's.
---@field rotation_deg? Vector # Pitch, yaw and roll.
---@field orientation? Quaternion # In place of those angles.
---@field size? Vector # A box's width, height and length.
---@field copies? integer # How many there are, each turned about the hull's +Y from the last.
---@field turn_deg? number # From one copy to the next. By default they make a full circle.
---@field points? (Params.class.set.class.points|Vector)[] # In place of a size: it is their convex hull.
---@field vertices? (Params.class.set.class.points|Vector)[] # In place of a size: those of a mesh.
---@field triangles? (Params.class.set.class.interior.colliders.triangles|integer[])[] # A mesh's, which are solid from both sides.

---@class Params.class.set.class.interior.doors
---@field name string # Unique among the class's doors.
---@field closed Params.class.set.class.interior.doors.closed # The collider that it is when closed.
---@field open? Params.class.set.class.interior.doors.closed # The one that it is when open, such as a ramp. By default, none.
---@field starts_open? boolean # By default it starts closed.

---@class Params.class.set.class.interior.seats
---@field name string # Unique among the class's seats.
---@field position? Vector # A point on the floor.
---@field yaw_deg? number # Which way it faces.
---@field pilot? boolean # Whoever sits here commands the hull.

---@class Params.class.set.class.interior.spawn_points
---@field position? Vector # A point on the floor.
---@field yaw_deg? number # Which way a spawn faces.
---@field for_hulls? boolean # It is a ship's place in a hangar, and not one for props and characters.

---@class Params.class.set.class.interior.parts
---@field name string # Unique among the class's parts.
---@field colliders (Params.class.set.class.interior.colliders)[] # In its own axes.
---@field stops (Params.class.set.class.interior.parts.stops)[] # It starts at the first.
---@field speed? number # 1 by default.
---@field turn_speed_deg? number # Degrees a second, 90 by default.

---@class Params.class.set.class.interior.colliders.triangles
---@field corners integer[] # Indices of vertices, from 0.

---@class Params.class.set.class.interior.doors.closed
---@field position? Vector # Of its centre, from the hull's.
---@field rotation_deg? Vector # Pitch, yaw and roll.
---@field orientation? Quaternion # In place of those angles.
---@field size Vector # Its width, height and length.

---@class Params.class.set.class.interior.parts.stops
---@field name string # Unique among the part's stops.
---@field position? Vector # Of the part's origin, which it turns about.
---@field rotation_deg? Vector # Pitch, yaw and roll.
---@field orientation? Quaternion # In place of those angles.
