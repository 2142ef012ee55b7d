-- The world's own ships, which come back when they are destroyed: with the same name, and a new id.
local records = require "records"

local fixtures = {}

local SPAWNS = {
  shuttle = {class = "shuttle", surface = {body = "Earth", pad = "Bay"}},
  station = {class = "station", frame = "Earth", orbit = {altitude = 420000, inclination_deg = 51.6}},
  ring = {class = "ring", frame = "Earth", orbit = {altitude = 800000, inclination_deg = 28.5}},
  carrier = {class = "carrier", frame = "Earth", orbit = {altitude = 1200000}},
  tender = {class = "shuttle", frame = "carrier/interior"},
}

function fixtures.restore(name)
  SPAWNS[name].name = name
  -- An admin may have put something else in its place.
  local made = try_call("entity.spawn", SPAWNS[name])
  if not made then return end
  records.note(made.id, {kind = "fixture", name = name})
  if name == "shuttle" then call("door.set", {entity = made.id, door = "ramp", open = true}) end
  if name == "station" then call("entity.control", {entity = made.id, hold = "surface_up"}) end
  if name == "carrier" then fixtures.restore("tender") end
end

on("start", function()
  for name in pairs(SPAWNS) do
    -- In an old save that is being updated, it may be long gone.
    local found = try_call("entity.get", {entity = name})
    if found then records.note(found.id, {kind = "fixture", name = name}) else fixtures.restore(name) end
  end
end)

return fixtures
