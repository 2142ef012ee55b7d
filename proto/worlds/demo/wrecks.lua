-- Damage and loss: what destroyed something, who is told of it, and how it comes back.
local card = require "card"
local fixtures = require "fixtures"
local records = require "records"
local ships = require "ships"

local DAMAGE = 4
-- In seconds: a kill-cam's length, how much of it is after the kill, and how long a ship takes to come back.
local KILL_CAM, AFTERMATH, RETURN = 9, 3, 5
local HAS_ARTICLE = {Moon = true, Sun = true}

local function name_of(id)
  local record = records.entity(id) or {}
  local entity = not record.kind and try_call("entity.get", {entity = id}) or {}
  local name = record.name or entity.name
  return name and "the " .. name
    or record.kind == "raider" and "a raider"
    or record.kind == "ship" and record.account .. "'s corvette"
    or entity.class and "a " .. entity.class
    or "another ship"
end

local function body_of(frame)
  local chain = (try_call("frame.get", {frame = frame}) or {}).chain or {}
  for index = #chain, 1, -1 do
    local name = chain[index].name
    if name then return HAS_ARTICLE[name] and "the " .. name or name end
  end
  return "the ground"
end

-- The end of a sentence about what was destroyed.
local function fate_of(record, event)
  if record.shot_by then return "was shot down by " .. record.shot_by end
  if not event.speed or event.speed == 0 then return "was destroyed" end
  local place = record.struck_at == event.tick and "into " .. record.struck or "on " .. body_of(event.frame)
  return ("crashed %s at %.0f m/s"):format(place, event.speed)
end

-- The `destroyed` that may follow does not say what was hit.
on("collision", function(event)
  local record = event.other and records.entity(event.entity)
  if record then
    record.struck, record.struck_at = name_of(event.other), event.tick
    records.note(event.entity, record)
  end
end)

-- A ship that is landed or docked takes no harm, so nobody can be shot as they start.
on("hit", function(event)
  local record = records.entity(event.entity)
  local victim = record and try_call("entity.get", {entity = event.entity})
  local health = victim and type(victim.data) == "table" and victim.data.health
  if not health or victim.motion == "landed" or victim.motion == "docked" then return end
  if health > DAMAGE then return call("entity.set", {entity = victim.id, merge = {health = health - DAMAGE}}) end
  local is_raider = (records.entity(event.other) or {}).kind == "raider"
  record.shot_by = not is_raider and event.account or "a raider"
  records.note(victim.id, record)
  call("entity.destroy", {entity = victim.id})
end)

local function grant_kill_cam(account, id)
  call("timer.set", {name = "kill-cam/" .. account, after = AFTERMATH, data = {account = account, entity = id}})
end

local function strand(player, text, time)
  player.is_stranded, player.news = true, {text = text, is_bad = true, time = time}
end

local LOSSES = {
  ship = function(player, event, fate)
    player.leg = nil
    strand(player, ("Your corvette %s."):format(fate), event.time)
    grant_kill_cam(player.account, event.entity)
  end,
  avatar = function(player, event, fate)
    local news = player.news or {}
    local is_same_crash = news.time and event.time < news.time + RETURN
    local alone = "You " .. fate:gsub("^was", "were") .. "."
    strand(player, is_same_crash and news.text .. " You did not survive." or alone)
  end,
  raider = function(player, event, fate, record)
    local is_own_kill = record.shot_by == player.account
    if is_own_kill then card.achieve(player, "raider") end
    local ship = player.ship and try_call("entity.get", {entity = player.ship})
    if ship then
      -- A ship that was following it round would otherwise go on turning.
      local hold = (ship.controls or {}).hold or "none"
      if is_own_kill and not ship.autopilot and (hold == "target" or hold == "none") then
        call("entity.control", {entity = ship.id, hold = "surface_up"})
      end
      player.news = {text = is_own_kill and "You shot the raider down." or ("The raider %s."):format(fate)}
      grant_kill_cam(player.account, event.entity)
    end
  end,
}

on("destroyed", function(event)
  local record = records.entity(event.entity)
  if not record then return end
  local fate, player = fate_of(record, event), records.player(record.account)
  if player then
    player[record.kind] = nil
    LOSSES[record.kind](player, event, fate, record)
    card.publish(player)
  end
  -- The record stays a while, for those who were aboard and for whatever it hit.
  record.wreck = ("%s %s."):format(name_of(event.entity):gsub("^the ", "The "), fate)
  records.note(event.entity, record)
  call("timer.set", {name = "wreck/" .. event.entity, after = RETURN, data = event.entity})
end)

-- Those who were aboard a wreck are thrown out of it.
on("frame_changed", function(event)
  local record = records.entity(event.from:match("^i:(%d+)$"))
  local player = record and record.wreck and records.holder(event.entity, "avatar")
  if player and player.account ~= record.account then
    strand(player, record.wreck, event.time)
    grant_kill_cam(player.account, event.from:sub(3))
    card.publish(player)
  end
end)

local function clear_wreck(id)
  local record = records.entity(id)
  records.note(id, nil)
  if record.kind == "fixture" then return fixtures.restore(record.name) end
  local player = record.kind == "ship" and records.player(record.account)
  if player and player.berth and not player.ship then
    ships.renew(player)
    card.publish(player)
  end
end

on("timer", function(event)
  if event.name:find("^wreck/") then
    clear_wreck(event.data)
  elseif event.name:find("^kill%-cam/") then
    try_call("replay.grant", {account = event.data.account, entity = event.data.entity, seconds = KILL_CAM})
  end
end)
