-- The demo's game. docs/demo.md has its rules.
--
-- It spawns nothing and sets no timer until someone plays, and it knows only the accounts that have asked for their
-- card. So a crowd that merely joins costs it nothing.
local card = require "card"
local records = require "records"
local ships = require "ships"
require "fixtures"
require "voyage"
require "wrecks"

on("start", function()
  call("data.set", {key = "game", value = {title = "Raider patrol"}, public = true})
end)

action("game.card", function(caller)
  local player = records.enrol(caller)
  ships.set_away(player, nil)
  records.save(player)
  return card.of(player)
end)

action("game.get_ship", function(caller)
  local player = records.enrol(caller)
  ships.assign_berth(player)
  ships.start_again(player)
  card.publish(player)
end)

action("game.start_again", function(caller)
  local player = records.enrol(caller)
  ships.start_again(player)
  card.publish(player)
end)

on("player_left", function(event)
  local player = records.player(event.account)
  if not player then return end
  -- A guest's account is never used again.
  if event.account:find("^guest:") or (not player.berth and player.best == 0) then
    ships.release_berth(player)
    records.strike_off(player)
  else
    ships.set_away(player, event.time)
  end
end)
