-- Where the players' ships stand. Each ship has a berth to itself, so there are never more ships than berths.
local berths = {COUNT = 256}

local METRES_A_DEGREE = 6371000 * math.pi / 180
-- The first are around the shuttle, in metres east and north of it. The rest are in rows at the Cape, which is larger.
local BAY, CAPE = {latitude = 24.5, longitude = -44.5}, {latitude = 28.5, longitude = -80.6}
local AT_THE_BAY = {{36, 0}, {-36, 0}, {36, 40}, {-36, 40}, {36, -40}, {-36, -40}, {0, 40}}
local ROW_LENGTH, COLUMN_GAP, ROW_GAP = 16, 40, 44
-- In metres: an autopilot lands no closer to another ship, and no two berths are as close.
local CLEARANCE = 33
local SHIPS = {corvette = true, shuttle = true}

-- As a spawn's `surface`, facing north: the middle of a berth, or a point so many metres `behind` that.
function berths.place(berth, behind)
  local pad, east, north = BAY, table.unpack(AT_THE_BAY[berth] or {})
  if not east then
    local index, middle = berth - #AT_THE_BAY - 1, (ROW_LENGTH - 1) / 2
    pad, east, north = CAPE, (index % ROW_LENGTH - middle) * COLUMN_GAP, (index // ROW_LENGTH - middle) * ROW_GAP
  end
  return {
    body = "Earth",
    latitude_deg = pad.latitude + (north - (behind or 0)) / METRES_A_DEGREE,
    longitude_deg = pad.longitude + east / (METRES_A_DEGREE * math.cos(math.rad(pad.latitude))),
  }
end

-- Whether someone has parked a ship there.
function berths.is_blocked(berth)
  local position = call("terrain.get", berths.place(berth)).position
  local near = call("entity.near", {frame = "Earth/fixed", position = position, radius = CLEARANCE})
  for _, found in ipairs(near.entities) do
    if SHIPS[call("entity.get", {entity = found.id}).class] then return true end
  end
  return false
end

-- A tenant has an `account`, and `away_since` if they have left. Without one, the berth is freed.
function berths.let(berth, tenant)
  call("data.set", {key = "berth/" .. berth, value = tenant or null})
end

-- By berth.
function berths.tenants()
  local tenants = {}
  for _, entry in ipairs(call("data.list", {prefix = "berth/", limit = berths.COUNT}).entries) do
    tenants[tonumber(entry.key:match("%d+"))] = entry.value
  end
  return tenants
end

return berths
