-- The goals, and the card that tells a player's screen of them. docs/viewer.md says what a card may hold.
local records = require "records"

local card = {}

-- Those that are `on_foot` come in a row, so to reach one is to have passed those before it.
local GOALS = {
  {name = "ship", text = "Get a ship", points = 0,
   hint = "Take a corvette of your own on a patrol. Or hold [W] to walk up the ramp of the shuttle, and roam."},
  {name = "board", text = "Board it", points = 10, on_foot = true,
   hint = "Hold [W] to walk up its ramp. [Shift] runs."},
  {name = "lift", text = "Take the lift", points = 20, on_foot = true,
   hint = "Walk on to the yellow lift at the end of the hold, and press [G]."},
  {name = "seat", text = "Take the controls", points = 20, on_foot = true,
   hint = "Walk forward to the middle seat, and press [F]."},
  {name = "dock", text = "Dock at the station", points = 200, action = "game.fly_to_station",
   hint = "Let the autopilot fly you there, or hold [Space] to lift off and fly by hand."},
  {name = "raider", text = "Shoot a raider", points = 300, action = "game.hunt",
   hint = "A raider lurks near the station, and it shoots back."},
  {name = "kill_cam", text = "Watch the kill-cam", points = 50, action = "game.land_at_pad",
   hint = "Press [P], and the server replays the fight from its save. Then go home."},
  {name = "land", text = "Land at the pad", points = 400, action = "game.land_at_pad", hint = "Bring your ship home."},
}

local LEG_HINTS = {
  climb = "The autopilot is climbing to orbit. You may stand up and walk about.",
  dock = "The autopilot is on its way to the station.",
  stand_off = "The autopilot is backing away from the station. Stay in your seat.",
  land = "The autopilot is on its way to the pad.",
}

local ORDERS = {
  {name = "game.fly_to_station", label = "Fly to the station", key = "1"},
  {name = "game.hunt", label = "Hunt a raider", key = "2"},
  {name = "game.land_at_pad", label = "Land at the pad", key = "3"},
}

-- The one after the last that is done, since some can be skipped.
local function next_goal(player)
  for index = #GOALS, 1, -1 do
    if player.done[GOALS[index].name] then return GOALS[index + 1] end
  end
  return GOALS[1]
end

-- What to tell the player to do, and the action that does it if there is one.
local function next_step(player)
  local goal = next_goal(player)
  if not player.avatar or player.is_stranded then
    return player.berth and "Start again, and you will be behind a new ship." or "Start again, from the pad.",
      "game.start_again"
  elseif not player.berth then
    return player.is_roaming and "A corvette of your own is ready whenever you are." or goal.hint, "game.get_ship"
  elseif player.raider then
    return "From the pilot's seat, press [B] to turn toward the raider, and hold [X] to fire."
  elseif player.leg then
    return LEG_HINTS[player.leg]
  elseif not goal then
    return "You are home. Fly wherever you like, or start again for another patrol."
  end
  return goal.hint, goal.action
end

local function actions_of(player, suggested)
  local actions = list {}
  local function offer(action)
    action.suggested = action.name == suggested
    actions[#actions + 1] = action
  end
  if not player.berth then
    -- A slip of the finger must not end a flight in the shuttle.
    local is_busy = player.is_roaming and suggested == "game.get_ship"
    offer {name = "game.get_ship", label = "Get a ship", key = "N", confirm = is_busy}
  end
  if player.ship and player.done.seat then
    for _, order in ipairs(ORDERS) do offer {name = order.name, label = order.label, key = order.key} end
  end
  offer {name = "game.start_again", label = "Start again", key = "R", confirm = suggested ~= "game.start_again"}
  return actions
end

function card.of(player)
  local hint, suggested = next_step(player)
  local goals = {}
  for index, goal in ipairs(GOALS) do
    goals[index] = {text = goal.text, done = player.done[goal.name] or false, current = goal == next_goal(player)}
  end
  return {
    entity = player.avatar, score = player.score, best = player.best, goals = goals, hint = hint, news = player.news,
    guides = suggested == "game.start_again" or player.raider ~= nil or not player.is_roaming,
    actions = actions_of(player, suggested),
  }
end

-- Saves the player's record, and sends them their card.
function card.publish(player)
  records.save(player)
  call("event.emit", {name = "game.card", to = player.account, data = card.of(player)})
end

-- A goal scores once for each ship.
function card.achieve(player, name)
  local index = 1
  while GOALS[index].name ~= name do index = index + 1 end
  if player.done[name] then return end
  if GOALS[index].on_foot then card.achieve(player, GOALS[index - 1].name) end
  player.done[name] = true
  player.score = player.score + GOALS[index].points
  player.best = math.max(player.best, player.score)
  player.news = nil
end

return card
