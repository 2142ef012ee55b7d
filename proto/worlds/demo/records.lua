-- What the game keeps in the world's data: a record for each player, and one for each entity that it follows.
--
-- A player has `account`, `score`, `best`, the goals that are `done`, the latest `news`, and where they have them a
-- `berth`, the ids of their `avatar`, `ship` and `raider`, and the `leg` that the autopilot is flying for them.
-- They are `is_stranded` from a loss until they start again, and `is_roaming` while they go their own way.
-- An entity's record has its `kind`, which is one of those three or "fixture", and its `account` or its `name`.
local records = {}

local function get(key)
  return call("data.get", {key = key}).value
end

local function set(key, value)
  call("data.set", {key = key, value = value or null})
end

function records.now()
  return call("world.get", {}).time
end

function records.is_ground(frame)
  return frame:find("^sf:") ~= nil
end

function records.player(account)
  return account and get("player/" .. account)
end

function records.save(player)
  set("player/" .. player.account, player)
end

function records.entity(id)
  return id and get("entity/" .. id)
end

-- Without a record, this forgets the entity.
function records.note(id, record)
  if id then set("entity/" .. id, record) end
end

-- Makes an entity the player's "avatar", "ship" or "raider", in place of any other.
function records.give(player, kind, id)
  if player[kind] == id then return end
  records.note(player[kind], nil)
  records.note(id, {kind = kind, account = player.account})
  player[kind] = id
end

-- The player whose entity of that kind this is, if any.
function records.holder(id, kind)
  local record = records.entity(id)
  return record and record.kind == kind and records.player(record.account) or nil
end

-- The record of an action's caller, which is made if they have none. The server may have given them a new character.
function records.enrol(caller)
  local player = records.player(caller.account) or {account = caller.account, score = 0, best = 0, done = {}}
  local own = caller.entity and call("entity.get", {entity = caller.entity})
  records.give(player, "avatar", own and own.character and own.id or nil)
  if own and not player.berth and not records.is_ground(own.frame) then player.is_roaming = true end
  return player
end

function records.strike_off(player)
  records.give(player, "avatar", nil)
  set("player/" .. player.account, nil)
end

return records
