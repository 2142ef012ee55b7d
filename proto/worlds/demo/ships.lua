-- Giving each player a ship, and taking it back.
local berths = require "berths"
local card = require "card"
local records = require "records"

local ships = {}

local HEALTH = 100
-- Metres from a ship's middle to where its player starts.
local START_BEHIND = 22
-- Seconds. Whoever starts again sooner keeps the ship and the character that they were just given.
local SHORTEST_LIFE = 3
-- So many free berths are searched for one where no ship is parked.
local MAX_SEARCHED = 8

local function free_berth(tenants)
  local first, searched = nil, 0
  for berth = 1, berths.COUNT do
    if not tenants[berth] and searched < MAX_SEARCHED then
      if not berths.is_blocked(berth) then return berth end
      first, searched = first or berth, searched + 1
    end
  end
  return first
end

local function move_to(player, berth)
  if player.berth then berths.let(player.berth, nil) end
  if berth then berths.let(berth, {account = player.account}) end
  player.berth = berth
end

-- Puts a player's character at a place, or by default where newcomers start. It is made if it is gone.
local function put(account, surface)
  return call("player.spawn", {account = account, spawn = {surface = surface}}).id
end

function ships.dismiss_raider(player)
  if not player.raider then return end
  call("timer.cancel", {name = "raider/" .. player.raider})
  try_call("entity.remove", {entity = player.raider})
  records.give(player, "raider", nil)
end

-- Other players who are aboard go back to the pad, and not into the void.
local function scrap(player)
  ships.dismiss_raider(player)
  for _, ship in ipairs(call("entity.list", {owner = player.account, class = "corvette"}).entities) do
    for _, guest in ipairs(call("entity.list", {frame = "i:" .. ship.id, class = "character"}).entities) do
      if guest.owner then try_call("player.spawn", {account = guest.owner, spawn = {}}) end
    end
    if ship.host_port then try_call("door.set", {entity = ship.frame:sub(3), door = ship.host_port, open = false}) end
    call("entity.remove", {entity = ship.id})
  end
  records.give(player, "ship", nil)
  player.leg = nil
end

function ships.release_berth(player)
  scrap(player)
  move_to(player, nil)
  player.done, player.score = {}, 0
end

-- A berth whose tenant is away may be given to another. The time is nil once they are back.
function ships.set_away(player, time)
  if player.berth then berths.let(player.berth, {account = player.account, away_since = time}) end
  if time then
    ships.dismiss_raider(player)
    records.save(player)
  end
end

local function evict_longest_away(tenants)
  local oldest
  for berth, tenant in pairs(tenants) do
    if tenant.away_since and (not oldest or tenant.away_since < tenants[oldest].away_since) then oldest = berth end
  end
  if not oldest then refuse(("All %d ships are in use. Ride with someone, or try later."):format(berths.COUNT)) end
  local absent = records.player(tenants[oldest].account)
  ships.release_berth(absent)
  absent.news = {text = "Your ship went to another player while you were away."}
  records.save(absent)
  return oldest
end

function ships.assign_berth(player)
  if player.berth then return end
  local tenants = berths.tenants()
  move_to(player, free_berth(tenants) or evict_longest_away(tenants))
end

-- Puts a new ship on the player's berth, in place of any that they have, and starts their goals afresh.
function ships.renew(player)
  scrap(player)
  if berths.is_blocked(player.berth) then move_to(player, free_berth(berths.tenants()) or player.berth) end
  local ship = call("entity.spawn", {
    class = "corvette", owner = player.account, surface = berths.place(player.berth),
    data = {health = HEALTH, max_health = HEALTH},
  })
  records.give(player, "ship", ship.id)
  player.done, player.score = {ship = true}, 0
end

-- This works from anywhere, dead or alive, and nothing that another player does can prevent it. The player gets a new
-- character too, so that nothing of the last is left: no seat, no cargo in hand, and no heading in their client.
function ships.start_again(player)
  local now = records.now()
  local is_too_soon = player.started_at and now < player.started_at + SHORTEST_LIFE
  if not is_too_soon then
    player.started_at = now
    if player.avatar then call("entity.remove", {entity = call("player.spawn", {account = player.account}).id}) end
  end
  if player.berth and not (is_too_soon and player.ship and not player.done.board) then ships.renew(player) end
  records.give(player, "avatar", put(player.account, player.berth and berths.place(player.berth, START_BEHIND)))
  player.is_stranded, player.is_roaming, player.news = nil, nil, nil
end

-- An admin may remove what the game has made.
on("removed", function(event)
  local record = records.entity(event.entity)
  local player = record and records.player(record.account)
  if player then
    records.give(player, record.kind, nil)
    if record.kind == "ship" then
      player.is_stranded, player.leg = true, nil
      ships.dismiss_raider(player)
    end
    card.publish(player)
  elseif record then
    records.note(event.entity, nil)
  end
end)

return ships
