-- Each courier has a lane: a berth on the pad and a bay on the deck, clear of everyone else's.
local lanes = {COUNT = 4}

local LANE_WIDTH = 20
local PLANET_RADIUS = 3000
local DECK_HEIGHT = -9
local REWARD = 10

-- Metres south of the equator, so that a ferry climbs past the depot and not into it.
local FERRY_ROW, COURIER_ROW, CRATE_ROW = 110, 116, 120

local function east_of(lane)
  return (lane - (lanes.COUNT - 1) / 2) * LANE_WIDTH
end

local function berth(lane, south)
  return {
    body = "Pebble",
    latitude_deg = math.deg(-south / PLANET_RADIUS),
    longitude_deg = math.deg(east_of(lane) / PLANET_RADIUS),
  }
end

function lanes.ferry(owner, lane)
  return {class = "ferry", owner = owner, surface = berth(lane, FERRY_ROW)}
end

function lanes.arrival(entity, lane)
  return {entity = entity, surface = berth(lane, COURIER_ROW)}
end

function lanes.job(owner, lane)
  local job = {bay = {east_of(lane), DECK_HEIGHT, 10}, reward = REWARD}
  return {class = "crate", owner = owner, data = job, surface = berth(lane, CRATE_ROW)}
end

return lanes
