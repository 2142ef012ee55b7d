-- A raider hunts one player's ship. It weaves above that, and so clear of the station, and fires once a second.
local card = require "card"
local records = require "records"
local ships = require "ships"
local vectors = require "vectors"

local raiders = {}

local HEALTH = 100
-- In seconds: how often it steers, how long it holds its fire, and when it gives up.
local BEAT, GRACE, PATIENCE = 1, 10, 180
-- In metres: where it flies from its prey, the radius of its weaving, its aim's error, and the range that ends a hunt.
local ABOVE, AHEAD, WEAVE, SCATTER, ESCAPE = 40, 100, 35, 9, 5000
local WEAVE_RATE = 0.25
-- Of the stick, for each metre and each metre a second that it is out.
local STIFFNESS, DAMPING = 0.008, 0.04
local SHOT_SPEED = 500

-- Where it wants to be, from its prey.
local function post(prey, time)
  local up = vectors.unit(prey.position)
  local across = vectors.unit(vectors.cross(up, prey.velocity))
  local above = vectors.scale(up, ABOVE + WEAVE * (1 + math.sin(WEAVE_RATE * time)))
  return vectors.add(vectors.add(above, vectors.cross(across, up), AHEAD), across, WEAVE * math.cos(WEAVE_RATE * time))
end

function raiders.send(player)
  local prey = call("entity.get", {entity = player.ship})
  local id = call("entity.spawn", {
    class = "raider", frame = prey.frame, position = vectors.add(prey.position, post(prey, 0), 2),
    velocity = prey.velocity, data = {health = HEALTH, max_health = HEALTH, hostile = true},
  }).id
  call("entity.control", {entity = id, target = prey.id, hold = "target"})
  call("timer.set", {name = "raider/" .. id, every = BEAT, data = {raider = id, since = records.now()}})
  records.give(player, "raider", id)
end

local function steer(raider, offset, drift, goal)
  local wish = vectors.add(vectors.scale(vectors.add(offset, goal), STIFFNESS), drift, DAMPING)
  local thrust = vectors.to_local(raider.orientation, vectors.scale(wish, 1 / math.max(1, vectors.length(wish))))
  try_call("entity.control", {entity = raider.id, thrust = thrust})
end

local function fire(raider, offset, drift)
  local aim = vectors.add(offset, drift, vectors.length(offset) / SHOT_SPEED)
  aim = vectors.add(aim, {math.random() - 0.5, math.random() - 0.5, math.random() - 0.5}, 2 * SCATTER)
  aim = vectors.to_local(raider.orientation, aim)
  -- This fails while its prey is outside the cannon's arc.
  try_call("weapon.fire", {entity = raider.id, weapon = "cannon", direction = aim})
end

on("timer", function(event)
  local hunt = event.name:find("^raider/") and event.data
  if not hunt then return end
  local player = records.holder(hunt.raider, "raider")
  local raider = player and try_call("entity.get", {entity = hunt.raider})
  if not raider then return call("timer.cancel", {name = event.name}) end
  local prey, age = player.ship and try_call("entity.get", {entity = player.ship}), event.time - hunt.since
  -- Once it has won it stays a little, to be seen in the kill-cam.
  if not player.ship then return end
  local offset = prey and prey.frame == raider.frame and vectors.add(prey.position, raider.position, -1)
  if not offset or vectors.length(offset) > ESCAPE or age > PATIENCE then
    ships.dismiss_raider(player)
    player.news = {text = "The raider has broken off."}
    return card.publish(player)
  end
  local drift = vectors.add(prey.velocity, raider.velocity, -1)
  steer(raider, offset, drift, post(prey, age))
  if age >= GRACE then fire(raider, offset, drift) end
end)

return raiders
