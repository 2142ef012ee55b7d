// JSON-RPC, through the whole core. The first byte chooses the caller's role, or that they have not said hello.
#include <string.h>

#include "sim/base/text.h"
#include "tests/fuzz/bench.h"

enum {
    MOST_PIECES = 8
};

static bool run(ep_reader input)
{
    bench test;
    ep_reader piece;
    open_bench(&test, (ep_role)(ep_get_uint(&input, 1) % (EP_ROLE_COUNT + 1)), 1);
    for (int i = 0; i < MOST_PIECES && next_piece(&input, &piece); i++) {
        deliver_to_bench(&test, (ep_io_event){EP_RECEIVED, .bytes = piece.next, .size = piece.left});
    }
    deliver_to_bench(&test, (ep_io_event){EP_ENDED});
    pass_bench_time(&test, 0.04);
    bool is_accepted = test.results > 0 && test.refusals == 0;
    close_bench(&test);
    return is_accepted;
}

/// A method and its params, in which a single quote stands for a double one.
static const char *const CALLS[][2] = {
    {"autopilot.set", "'entity':'lander','mode':'orbit','altitude':3e5,'inclination_deg':30"},
    {"autopilot.set", "'entity':'guest','mode':'land','surface':{'body':'Luna','latitude_deg':1}"},
    {"autopilot.set", "'entity':'tender','mode':'approach','target':'big','offset':[0,200,0]"},
    {"batch", "'key':'k','commands':[{'method':'entity.spawn','params':{'position':[1e12,0,0]}},"
              "{'method':'event.emit','params':{'name':'made','entity':'made:0','to':['bo'],'data':[1]}}]"},
    {"batch", "'commands':[{'method':'entity.remove','params':{'entity':'big'}}]"},
    {"body.add", "'parent':'Terra','body':{'gm':1e9,'radius':1e4,'orbit':{'periapsis':1e8}}"},
    {"bookmark.add", "'name':'here'"},
    {"character.control",
     "'entity':'cy','move':[0,0,-1],'yaw_deg':9,'pitch_deg':9,'roll_deg':9,'run':true,'jump':true"},
    {"character.drop", "'entity':'bo','speed':3"},
    {"character.stand", "'entity':'ada','key':'once'"},
    {"class.get", "'class':'ball'"},
    {"class.set", "'class':{'name':'crate','kind':'prop','mass':9,'size':[1,2,1],'friction':0}"},
    {"data.list", "'prefix':'a/','after':'a/b','limit':2"},
    {"data.set", "'key':'a/c','value':{'b':[1,null]},'public':true"},
    {"door.set", "'entity':'guest','door':'airlock','open':true"},
    {"entity.control", "'entity':'lander','thrust':[0,1,0],'torque':[0,1,0],'hold':'target','target':'Luna'"},
    {"entity.destroy", "'entity':'tender'"},
    {"entity.get", "'entity':'ada','frame':'Terra/fixed'"},
    {"entity.list", "'frame':'Luna','class':'shuttle','owner':'ada','search':'u','after':1,'limit':2"},
    {"entity.near", "'entity':'cy','position':[0,1,0],'radius':900,'limit':3"},
    {"entity.push", "'entity':'toy','impulse':[1,2,3],'point':[0,0.1,0]"},
    {"entity.set", "'entity':'lander','merge':{'paint':null,'a':{'b':1}},'thrust_scale':2,'owner_data':1"},
    {"entity.set", "'entity':'scout','name':'Zoë','extra_mass':9,'access':['bo'],'data':{'a':[[[1]]]}"},
    {"entity.spawn", "'frame':'Terra','position':[7e6,0,0],'velocity':[0,0,-7546],'angular_velocity':[0,1,0]"},
    {"entity.spawn", "'class':'crate','surface':{'body':'Luna','latitude_deg':20},'orientation':{'w':1}"},
    {"entity.teleport", "'entity':'guest','frame':'Luna','orbit':{'periapsis':2e6,'eccentricity':1.5}"},
    {"event.subscribe", ""},
    {"frame.get", "'frame':'Luna','time':100"},
    {"hull.undock", "'entity':'guest'"},
    {"entity.list", "'search':'Sc'"},
    {"maneuver.add", "'entity':'scout','trigger':{'altitude':5e5},'delta_v':{'normal':9,'radial':9}"},
    {"maneuver.cancel", "'entity':'scout','id':'1'"},
    {"maneuver.edit", "'entity':'scout','id':2,'trigger':{'true_anomaly_deg':90},'finite':true"},
    {"maneuver.list", "'entity':'scout'"},
    {"message.send", "'data':[[{}]],'to':'ada'"},
    {"pad.set", "'body':'Terra','pad':{'name':'Base','latitude_deg':20,'longitude_deg':-63,'height':9}"},
    {"part.move", "'entity':'depot','part':'lift','stop':'high'"},
    {"path.approach", "'entity':'scout','target':'wheel','duration':100"},
    {"path.get", "'entity':'wheel','duration':1000,'maneuvers':[{'trigger':{'altitude':1e6},'delta_v':[1,2,3]}]"},
    {"path.get", "'entity':'wheel','duration':99,'maneuvers':[{'trigger':{'time':9},'delta_v':[0,9,0]}]"},
    {"plan.circularize", "'entity':'wheel','after':10"},
    {"plan.hohmann", "'entity':'wheel','altitude':9e5"},
    {"plan.intercept", "'entity':'wheel','target':'Luna','flight_time':3e5,'trigger':{'time':9}"},
    {"plan.match_velocity", "'entity':'wheel','target':'Luna','trigger':{'time':9}"},
    {"plan.plane_change", "'entity':'wheel','inclination_deg':10"},
    {"plan.porkchop", "'entity':'wheel','target':'Luna','altitude':1e5,'departures':2,'flight_times':2"},
    {"plan.transfer", "'entity':'wheel','target':'Luna','altitude':1e5,'after':9,'before':9e4"},
    {"player.ban", "'account':'bo','reason':'why'"},
    {"player.identify", "'entities':['4','8']"},
    {"player.list", ""},
    {"player.identify", "'entities': ['1', '2']"},
    {"method.list", ""},
    {"player.spawn", "'account':'di'"},
    {"world.set", "'players':{'guests':true,'denied':['watch'],'spawn':{'position':[1e12,0,0]}}"},
    {"prop.bolt", "'entity':'bin','bolted':false"},
    {"ray.cast", "'frame':'lander/interior','origin':[0,0,0],'direction':[0,-1,0],'range':9,'ignore':'cy'"},
    {"ray.cast", "'frame':'Terra','origin':[7e6,0,0],'direction':[-1,0,0],'range':1e4,'through_frames':true"},
    {"replay.grant", "'account':'ada','entity':'cy','seconds':9"},
    {"report", "'data':'BAEAAQAAAAEAAA=='"},
    {"script.set", "'source':'require([[m]])','modules':[{'name':'m','source':'action([[a]], print)'}]"},
    {"system.list", "'frame':'Sun','position':[1,0,0],'radius':1e16,'limit':3"},
    {"terrain.get", "'body':'Luna','latitude_deg':9,'longitude_deg':9"},
    {"terrain.patch", "'body':'Terra','spacing':10,'side':3"},
    {"timer.list", "'prefix':'t','limit':9"},
    {"timer.set", "'name':'t','after':0.02,'every':0.02,'data':[1]"},
    {"unwatch", "'frame':'Luna'"},
    {"warp.set", "'rate':2,'until':9,'entity':'scout'"},
    {"watch", "'entity':'cy','encoding':'binary','predict':true,'budget':2e4,'rate':9"},
    {"watch", "'frame':'Terra','map':true,'limit':9"},
    {"watch", "'entity':'cy','events':['hit','shot'],'event_range':90"},
    {"weapon.fire", "'entity':'cy','weapon':'laser','direction':[0,-1,0],'seen_at':0.2"},
    {"weapon.fire", "'entity':'bo','weapon':'laser','outcome':{'entity':'toy','distance':2,'normal':[0,1,0]}"},
    {"weapon.reload", "'entity':'cy','weapon':'gun','ammunition':3"},
    {"world.definition", ""},
    {"world.get", ""},
};

static void sow_call(ep_role role, const char *method, const char *params, seed_taker *take, void *context)
{
    ep_bytes seed = {0};
    ep_put_uint(&seed, '0' + role, 1);
    put_request(&seed, method, params);
    take(context, seed.items, seed.count);
    free(seed.items);
}

static void sow(seed_taker *take, void *context)
{
    for (size_t i = 0; i < EP_COUNT(CALLS); i++) {
        sow_call(EP_ROLE_ADMIN, CALLS[i][0], CALLS[i][1], take, context);
    }
    sow_call(EP_ROLE_PLAYER, "entity.control", "'entity':'tender','thrust':[0,1,0]", take, context);
    char params[400];
    char *token = ep_token_make((ep_signer){BENCH_SECRET}, &(ep_claims){EP_ROLE_PLAYER, "di", .expiry = 1e9});
    ep_format(params, sizeof params, "'protocol':1,'token':'%s'", token);
    sow_call(EP_ROLE_COUNT, "hello", params, take, context);
    free(token);
}

const fuzz_target rpc_target = {"rpc", run, sow};
