-- The game's rules, inside the server: they hand out ferries and jobs, and keep the score.
local lanes = require "lanes"

-- A crate counts once its courier puts it down this many metres from its bay, or nearer.
local BAY_RADIUS = 4

local function distance(a, b)
  return math.sqrt((a[1] - b[1]) ^ 2 + (a[2] - b[2]) ^ 2 + (a[3] - b[3]) ^ 2)
end

local function lane_of(account)
  return call("data.get", {key = "lane/" .. account}).value
end

-- The scores are in the depot's `data`, which everyone can read.
local function add_score(account, points)
  local scores = call("entity.get", {entity = "depot"}).data.scores
  scores[account] = (scores[account] or 0) + points
  call("entity.set", {entity = "depot", data = {scores = scores}})
  print(account, "has", scores[account])
end

on("player_joined", function(event)
  local lane = call("data.get", {key = "lanes taken"}).value or 0
  if not event.entity or lane_of(event.account) or lane == lanes.COUNT then return end
  call("data.set", {key = "lanes taken", value = lane + 1})
  call("data.set", {key = "lane/" .. event.account, value = lane})
  call("entity.spawn", lanes.ferry(event.account, lane))
  call("entity.spawn", lanes.job(event.account, lane))
  call("entity.teleport", lanes.arrival(event.entity, lane))
  add_score(event.account, 0)
end)

on("dropped", function(event)
  if event.frame ~= "i:" .. call("entity.get", {entity = "depot"}).id then return end
  local crate = try_call("entity.get", {entity = event.other})
  if not (crate and crate.owner and crate.data) or distance(event.position, crate.data.bay) > BAY_RADIUS then return end
  call("entity.remove", {entity = crate.id})
  call("entity.spawn", lanes.job(crate.owner, lane_of(crate.owner)))
  add_score(crate.owner, crate.data.reward)
end)
