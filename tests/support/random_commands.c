#include "tests/support/random_commands.h"

#include "tests/support/random.h"

const char *one_of(ep_random *random, const char *const *choices, size_t count)
{
    return choices[ep_random_bits(random) % count];
}

const char *unwise_command(ep_random *random)
{
    const char *hull = ONE_OF(random, "big", "tender", "tender", "guest", "guest");
    const char *person = ONE_OF(random, "ada", "bo", "cy");
    const char *thing = ONE_OF(random, "box", "bin", "box", "bin", "ada", "guest");
    const char *yes = ONE_OF(random, "true", "true", "false");
    const char *unit = vector_text(any_vector(random, 0.1, 1));
    const char *gentle = vector_text(any_vector(random, 0.001, 0.2));
    const char *door = ONE_OF(random, "ramp", "airlock");
    double draw = between(random, 0, 1);
    const char *commands[] = {
        text("'character.control', 'params': {'entity': '%s', 'move': %s, 'yaw_deg': %g, 'run': %s}", person, unit,
             360 * draw, yes),
        text("'character.control', 'params': {'entity': '%s', 'move': [0, 0, 0], 'jump': %s}", person, yes),
        text("'character.%s', 'params': {'entity': '%s'}", draw < 0.5 ? "sit" : "stand", person),
        text("'character.pick_up', 'params': {'entity': '%s', 'prop': '%s'}", person, thing),
        text("'character.drop', 'params': {'entity': '%s', 'speed': %g}", person, 30 * draw),
        text("'entity.%s', 'params': {'entity': '%s', %s}", draw < 0.3 ? "teleport" : "set", thing,
             draw < 0.3 ? text("'frame': '%s/interior'", hull) : "'extra_mass': 9"),
        text("'prop.bolt', 'params': {'entity': '%s', 'bolted': %s}", thing, draw < 0.3 ? "true" : "false"),
        text("'entity.push', 'params': {'entity': '%s', 'impulse': %s, 'point': %s}", thing,
             vector_text(any_vector(random, 10, 600)), gentle),
        text("'door.set', 'params': {'entity': '%s', 'door': '%s', 'open': %s}", hull, door, yes),
        text("'entity.control', 'params': {'entity': '%s', 'thrust': %s, 'assist': %s}", hull,
             draw < 0.5 ? gentle : "[0, 0, 0]", yes),
        text("'entity.control', 'params': {'entity': '%s', 'thrust': %s}", person, draw < 0.3 ? unit : "[0, 0, 0]"),
        text("'autopilot.set', 'params': {'entity': '%s', 'mode': %s}", draw < 0.2 ? person : hull,
             ONE_OF(random, "'none'", "'orbit', 'altitude': 6e4", "'land', 'target': 'big'", "'dock', 'target': 'big'",
                    "'approach', 'target': 'big'", "'land', 'surface': {'body': 'Moon', 'latitude_deg': 0.01}")),
        text("'hull.%s', 'params': {'entity': 'guest'%s}", draw < 0.7 ? "dock" : "undock",
             draw < 0.7 ? ", 'target': 'big'" : ""),
        text("'entity.%s', 'params': {%s}", draw < 0.1 ? "remove" : "spawn",
             text(draw < 0.1 ? "'entity': '%s'" : "'class': 'crate', 'frame': '%s/interior'", hull)),
    };
    return one_of(random, commands, EP_COUNT(commands));
}

const char *bookkeeping_command(ep_random *random)
{
    const char *name = ONE_OF(random, "a", "a/1", "b", "c");
    double draw = between(random, 0, 1);
    const char *commands[] = {
        text("'data.set', 'params': {'key': '%s', 'value': [%g], 'public': true}", name, draw),
        text("'data.set', 'params': {'key': '%s%s', 'value': 'secret %g'}", name, draw < 0.5 ? "" : " secret", draw),
        text("'data.set', 'params': {'key': '%s%s'}", name, draw < 0.5 ? "" : " secret"),
        text("'timer.set', 'params': {'name': 'secret %s', 'after': %g}", name, draw < 0.3 ? 0 : draw / 2),
        text("'timer.set', 'params': {'name': '%s', 'every': %g, 'data': 'secret'}", name, 0.05 + draw),
        text("'timer.cancel', 'params': {'name': '%s'}", name),
        text("'event.emit', 'params': {'name': '%s', 'data': %g}", name, draw),
        text("'event.emit', 'params': {'name': 'secret', 'to': %s}", draw < 0.5 ? "'root'" : "[]"),
    };
    return one_of(random, commands, EP_COUNT(commands));
}

void gather_crew(test_world *place, uint64_t seed)
{
    SPAWN(place, "'name': 'big', 'class': 'carrier', %s",
          seed % 3 == 0 ? "'surface': {'body': 'Moon'}" : "'frame': 'Moon', 'orbit': {'altitude': 5e4}");
    SPAWN(place, "'name': 'tender', 'class': 'shuttle', 'frame': 'big/interior'");
    SPAWN(place, "'name': 'guest', 'class': 'shuttle', 'frame': 'big/interior', 'position': [35, -11.7, -60], "
                 "'rotation_deg': [0, 180, 0]");
    if (seed % 2 == 0 && seed % 3 != 0) {
        call(place, "hull.dock", "'entity': 'guest', 'target': 'big'");
    }
    SPAWN(place,
          "'name': 'ada', 'owner': 'ada', 'class': 'character', 'frame': 'tender/interior', 'position': [0, -1.4, -7]");
    SPAWN(place,
          "'name': 'bo', 'owner': 'bo', 'class': 'character', 'frame': 'guest/interior', 'position': [2, -1.4, 0]");
    SPAWN(place,
          "'name': 'cy', 'owner': 'cy', 'class': 'character', 'frame': 'big/interior', 'position': [0, -13.1, 76]");
    SPAWN(place, "'name': 'box', 'class': 'crate', 'frame': 'guest/interior', 'position': [1, -1.9, 0]");
    SPAWN(place, "'name': 'bin', 'class': 'crate', 'frame': 'big/interior', 'position': [1, -13.6, 77]");
}
