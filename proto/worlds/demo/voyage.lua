-- The goals of a patrol as they are reached, and the orders that have the autopilot fly it.
local berths = require "berths"
local card = require "card"
local raiders = require "raiders"
local records = require "records"
local ships = require "ships"
local vectors = require "vectors"

-- In metres. A ship climbs to this orbit at once, and does not wait on the ground for the station to pass over.
local PARKING_ALTITUDE = 300000
local LOWEST_SAFE_PERIAPSIS = 6371000 + 150000
-- Where a hunt from the station starts, in the station's axes.
local STAND_OFF = {0, 60, -90}
local PAD_RANGE = 150
local STATION_PORTS = 2
-- In a corvette's axes: whoever is past these stands in its airlock or on its ramp, where the door cannot close.
local AIRLOCK_X, RAMP_Z = 4.3, 9.5

local function is_in_orbit(ship)
  return ship.motion ~= "landed" and ship.apsides ~= nil and ship.apsides.periapsis > LOWEST_SAFE_PERIAPSIS
end

local function is_in_frame(id, frame)
  local entity = id and try_call("entity.get", {entity = id})
  return entity and entity.frame == frame
end

local function doorway_of(avatar)
  local position = call("entity.get", {entity = avatar}).position
  return position[1] > AIRLOCK_X and "airlock" or position[3] > RAMP_Z and "ramp" or nil
end

-- A door that has something in its way stays open.
local function close_doors(ship)
  for _, door in ipairs {"ramp", "airlock"} do try_call("door.set", {entity = ship, door = door, open = false}) end
end

-- Nobody can hold the station's ports against the rest: when all are taken, the ship that came first is cast off.
local function clear_a_port()
  local docked, first = 0, nil
  for _, ship in ipairs((try_call("entity.list", {frame = "station/interior"}) or {entities = {}}).entities) do
    if ship.motion == "docked" then
      local since = (records.entity(ship.id) or {}).docked_at or 0
      docked = docked + 1
      if not first or since < first.since then first = {id = ship.id, since = since} end
    end
  end
  if docked < STATION_PORTS then return end
  close_doors(first.id)
  try_call("autopilot.set", {entity = first.id, mode = "orbit", altitude = PARKING_ALTITUDE})
  local owner = records.holder(first.id, "ship")
  if owner then
    owner.news = {text = "Your ship was cast off from the station, to make room for another."}
    card.publish(owner)
  end
end

-- Returns why not, if the autopilot cannot.
local function fly(player, leg)
  local order = ({
    climb = {mode = "orbit", altitude = PARKING_ALTITUDE},
    dock = {mode = "dock", target = "station"},
    stand_off = {mode = "approach", target = "station", offset = STAND_OFF},
    land = {mode = "land", surface = berths.place(player.berth)},
  })[leg]
  order.entity = player.ship
  if leg == "dock" then clear_a_port() end
  -- With the autopilot on, the next two would count as a pilot's taking over.
  call("autopilot.set", {entity = player.ship, mode = "none"})
  call("entity.control", {entity = player.ship, thrust = {0, 0, 0}, torque = {0, 0, 0}})
  call("maneuver.cancel", {entity = player.ship})
  local is_set, why = try_call("autopilot.set", order)
  player.leg, player.news = is_set and leg or nil, nil
  if not is_set then return ("The autopilot cannot do that: %s."):format(why) end
  close_doors(player.ship)
end

-- Registers an action for a player who is aboard their ship. `choose` gives the leg to fly, if any.
local function order(name, choose)
  action(name, function(caller)
    local player = records.enrol(caller)
    local ship = player.ship and try_call("entity.get", {entity = player.ship}) or refuse("You have no ship.")
    if not is_in_frame(player.avatar, "i:" .. ship.id) then refuse("Go aboard your ship first.") end
    local doorway = doorway_of(player.avatar)
    if doorway then refuse(("Step in from the %s first, so that it can close."):format(doorway)) end
    local leg = choose(player, ship)
    local why_not = leg and fly(player, leg)
    if why_not then refuse(why_not) end
    player.is_roaming = nil
    card.publish(player)
  end)
end

local function is_at_station(ship)
  local station = ship.motion == "docked" and try_call("entity.get", {entity = "station"})
  return station and ship.frame == "i:" .. station.id
end

local function is_at_pad(player)
  local position = call("entity.get", {entity = player.ship, frame = "Earth/fixed"}).position
  local pad = call("terrain.get", berths.place(player.berth)).position
  return vectors.length(vectors.add(position, pad, -1)) < PAD_RANGE
end

order("game.fly_to_station", function(_, ship)
  if is_at_station(ship) then refuse("You are at the station.") end
  return is_in_orbit(ship) and "dock" or "climb"
end)

order("game.hunt", function(player, ship)
  if player.raider then refuse("One raider at a time is enough.") end
  if is_at_station(ship) then return "stand_off" end
  if not is_in_orbit(ship) then refuse("Raiders keep to orbit. Fly to the station first.") end
  call("autopilot.set", {entity = ship.id, mode = "none"})
  player.leg, player.news = nil, nil
  raiders.send(player)
end)

order("game.land_at_pad", function(player, ship)
  if ship.motion == "landed" and is_at_pad(player) then refuse("You are on the pad.") end
  ships.dismiss_raider(player)
  return "land"
end)

action("game.kill_cam_watched", function(caller)
  local player = records.enrol(caller)
  if player.done.raider then card.achieve(player, "kill_cam") end
  card.publish(player)
end)

-- Registers a handler for the events of players' entities of one kind. If it returns true, the card is sent again.
local function follow(kind, name, handler)
  on(name, function(event)
    local player = records.holder(event.entity, kind)
    if player and handler(player, event) then card.publish(player) end
  end)
end

local function reach(player, goal)
  local is_new = not player.done[goal]
  card.achieve(player, goal)
  return is_new
end

-- A player who flies by hand, or goes anywhere but the ground and their ship, is left to the viewer's own coach.
local function roam(player)
  local is_new = not player.is_roaming
  player.is_roaming = true
  return is_new
end

local function move(player, event)
  if not player.ship or event.to ~= "i:" .. player.ship then return not records.is_ground(event.to) and roam(player) end
  -- Back aboard, the game leads again, unless the ship has to be flown by hand.
  local ship = try_call("entity.get", {entity = player.ship})
  local is_falling = ship and ship.motion ~= "docked" and ship.motion ~= "landed" and not is_in_orbit(ship)
  player.is_stranded, player.is_roaming = nil, is_falling and not player.leg and player.is_roaming or nil
  card.achieve(player, "board")
  return true
end

follow("avatar", "frame_changed", move)
follow("avatar", "teleported", move)

for _, departure in ipairs {"lifted_off", "undocked"} do
  follow("ship", departure, function(player, event)
    close_doors(player.ship)
    if departure == "undocked" then try_call("door.set", {entity = event.other, door = event.part, open = false}) end
    return not player.leg and roam(player)
  end)
end

follow("ship", "part_arrived", function(player, event)
  local rider = not player.done.lift and player.avatar and try_call("entity.get", {entity = player.avatar})
  if not rider or rider.frame ~= "i:" .. player.ship then return false end
  player.news = nil
  if event.stop ~= "bridge" then return true end
  if rider.position[2] > 0 then return reach(player, "lift") end
  player.news = {text = "The lift has gone up without you. Stand clear of its shaft, and call it back."}
  return true
end)

follow("ship", "part_blocked", function(player)
  player.news = {text = "Something is in the lift's way. Stand clear of its shaft or wholly on it, and try again."}
  return true
end)

follow("avatar", "sat_down", function(player, event)
  return event.other == player.ship and event.part == "pilot" and reach(player, "seat")
end)

follow("ship", "docked", function(player, event)
  local ship = try_call("entity.get", {entity = player.ship})
  if not ship or not is_at_station(ship) then return false end
  records.note(ship.id, {kind = "ship", account = player.account, docked_at = event.time})
  call("entity.set", {
    entity = ship.id, propellant = call("class.get", {class = ship.class}).propellant,
    merge = {health = ship.data.max_health},
  })
  -- Each of the station's doors has the name of its port.
  try_call("door.set", {entity = event.other, door = event.part, open = true})
  try_call("door.set", {entity = ship.id, door = "airlock", open = true})
  card.achieve(player, "dock")
  player.is_roaming = nil
  player.news = {text = "Docked, refuelled and repaired. The airlock to the station is open."}
  return true
end)

follow("ship", "landed", function(player)
  if not try_call("entity.get", {entity = player.ship}) or not is_at_pad(player) then return false end
  try_call("door.set", {entity = player.ship, door = "ramp", open = true})
  if not (player.done.dock or player.done.raider) or not reach(player, "land") then return false end
  player.leg, player.news = nil, {text = ("Home, with %d points."):format(player.score)}
  return true
end)

follow("ship", "arrived", function(player, event)
  local leg = player.leg
  player.leg = nil
  -- The autopilot turned the assist off, and bare thrusters are no way to leave the ground.
  if event.mode == "land" then try_call("entity.control", {entity = player.ship, assist = true}) end
  -- The pilot may have given the autopilot another order since.
  if leg == "climb" and event.mode == "orbit" then
    local why_not = fly(player, "dock")
    player.news = why_not and {text = why_not}
  elseif leg == "stand_off" and event.mode == "approach" then
    call("autopilot.set", {entity = player.ship, mode = "none"})
    raiders.send(player)
  end
  return leg ~= nil
end)

follow("ship", "autopilot_failed", function(player, event)
  if not player.leg then return false end
  player.leg, player.is_roaming = nil, true
  player.news = {text = event.reason == "overridden" and "You have taken over from the autopilot."
    or ("The autopilot has given up: %s."):format(event.message)}
  return true
end)
