// The packed library against a real server of tools/examples/range.json: Tests HOST:PORT PLAYER_TOKEN ADMIN_TOKEN
// With `cluster` after those, the server is a cluster's, and only the hand-off is tested.
using System.Diagnostics;
using System.Numerics;
using System.Runtime.CompilerServices;
using Epicycle;
using Epicycle.Protocol;

using var player = new Client(new ClientOptions { Server = args[0], Token = args[1] });
using var admin = new Client(new ClientOptions { Server = args[0], Token = args[2] });
List<Client> clients = [player, admin];
string me = Finish(player.Ready).Entity!;
Finish(admin.Ready);
Finish(player.WatchAsync(new() { Entity = me, Encoding = EncodingChoice.Binary, Predict = true }));
Until(() => player.UsesUdp && player.Replica.TryPredict(player.Entity, out _));
ulong tower = ulong.Parse(Finish(player.EntityGetAsync(new() { Entity = "tower" })).Id, null);

Action[] tests = args is [.., "cluster"] ? [ThePlayerIsFollowedToAnotherNode] :
[
    JsonReadsBackExactlyAndRefusesWhatIsNotJson,
    EachEnginesAxesGiveTheSameMotion,
    ARefusalHasItsReason,
    ABatchTakesTypedCommands,
    AnActionMovesAPartThatTheReplicaFollows,
    WalkingRaisesAZonesEvent,
    ASteadyFrameWithShotsMakesNoGarbage,
    TheSamplerGivesTheServersGround,
    AKillCamPlaysToItsEnd,
    ADisposedClientFailsItsCallsAndGuardsItsReplica,
];
foreach (Action test in tests)
{
    test();
}
Console.WriteLine($"{tests.Length} tests passed");

void JsonReadsBackExactlyAndRefusesWhatIsNotJson()
{
    const string Text = "\"é\\\n🚀";
    double[] numbers = [0.1, 1e-300, -1.7976931348623157e308, 1 / 3.0];
    var data = new JsonValue { ["text"] = Text, ["numbers"] = JsonValue.List(numbers.Select(number => (JsonValue)number)) };
    Finish(admin.DataSetAsync(new() { Key = "echo", Value = data }));
    JsonValue echo = Finish(admin.DataGetAsync(new() { Key = "echo" })).Value;
    Expect(echo["text"].AsString() == Text && echo["numbers"].Items.Select(item => item.AsDouble() ?? 0).SequenceEqual(numbers));
    foreach (string bad in new[] { "", "{", "[1,]", "{\"a\" 1}", "\"\\x\"", "\"\\u12", "1e999", "1 2", new string('[', 9999) })
    {
        Thrown<FormatException>(() => JsonValue.Parse(bad));
    }
}

// An engine turns a vector by a quaternion, and takes a cross product, as System.Numerics does.
void EachEnginesAxesGiveTheSameMotion()
{
    double size = Math.Sqrt(39);
    var (turn, point, spin) = (new Quat(1 / size, 2 / size, -3 / size, 5 / size), new Vec3(7, -11, 13), new Vec3(0.2, 0.3, -0.7));
    void Check(Func<Vec3, Vector3> position, Func<Quat, Quaternion> rotation, Func<Vec3, Vector3> angularVelocity, float forward)
    {
        Expect(position(new Vec3(1, 2, -1)) == new Vector3(1, 2, forward));
        Expect(Vector3.Distance(Vector3.Transform(position(point), rotation(turn)), position(turn.Rotate(point))) < 1e-4);
        Expect(Vector3.Distance(Vector3.Cross(angularVelocity(spin), position(point)), position(Vec3.Cross(spin, point))) < 1e-4);
    }
    Check(UnityAxes.Position, UnityAxes.Rotation, UnityAxes.AngularVelocity, 1);
    Check(GodotAxes.Position, GodotAxes.Rotation, GodotAxes.AngularVelocity, -1);
    Expect(UnityAxes.Position(UnityAxes.FromPosition(1, 2, 3)) == new Vector3(1, 2, 3));
    Expect(UnityAxes.AngularVelocity(UnityAxes.FromAngularVelocity(1, 2, 3)) == new Vector3(1, 2, 3));
    Expect(UnityAxes.Rotation(UnityAxes.FromRotation(1, 2, 3, 4)) == new Quaternion(1, 2, 3, 4));
    Expect(GodotAxes.Rotation(GodotAxes.FromRotation(1, 2, 3, 4)) == new Quaternion(1, 2, 3, 4));
}

void ARefusalHasItsReason()
{
    Expect(Thrown<EpicycleException>(() => Finish(player.EntityRemoveAsync(new() { Entity = "tower" }))).Reason == "forbidden");
    Expect(Thrown<EpicycleException>(() => _ = new Client(new ClientOptions { Server = "nowhere" })).Message.Contains("HOST:PORT"));
    using var stranger = new Client(new ClientOptions { Server = args[0], Token = "a.b.c" });
    Until(() => !stranger.Poll());
    Expect(Thrown<EpicycleException>(() => Finish(stranger.Ready)).Reason == "bad_token");
}

void ABatchTakesTypedCommands()
{
    var spawn = new EntitySpawnParams { Name = "probe", Frame = "Moon", Orbit = new() { Altitude = 1e5 } };
    var hold = new EntityControlParams { Entity = "probe", Hold = HoldChoice.RadialOut };
    var ids = Finish(admin.BatchAsync(new() { Commands = [spawn, hold] })).Ids;
    EntityRecord probe = Finish(admin.EntityGetAsync(new() { Entity = "probe" }));
    Expect(ids[0] == probe.Id && ids[1] == null && probe.Controls?.Hold == "radial_out" && probe.Orbit?.Eccentricity < 1e-9);
}

void AnActionMovesAPartThatTheReplicaFollows()
{
    FramePose lift = default;
    Until(() => player.Replica.TryGetPart(tower, "lift", out lift));
    double start = lift.Position.Y;
    Expect(player.Replica.Facts(tower)?.Class == "tower" && !player.Replica.TryGetPart(tower, new string('x', 999), out _));
    Expect(Finish(player.ActionCallAsync(new() { Name = "raise" }))["stop"].AsString() == "top");
    Until(() => player.Replica.TryGetPart(tower, "lift", out lift) && lift.Position.Y == start + 4);
}

void WalkingRaisesAZonesEvent()
{
    string? zone = null;
    void Note(WorldEvent entry) => zone = entry.Entity == me ? entry.Part : zone;
    player.Events.ZoneEntered += Note;
    Finish(admin.EntityTeleportAsync(new() { Entity = me, Frame = "tower/interior", Position = new Vec3(3, -1.5, 3) }));
    Until(() => player.Replica.TryPredict(player.Entity, out Sighting seen) && seen.Frame == $"i:{tower}");
    player.Replica.Send(player.Entity, new CharacterInput { Move = new Vec3(0, 0, -1), YawDeg = 0 });
    Until(() => zone == "goal");
    player.Events.ZoneEntered -= Note;
}

void ASteadyFrameWithShotsMakesNoGarbage()
{
    const int Frames = 200;
    Replica replica = player.Replica;
    int shots = 0;
    void Frame(int number)
    {
        player.Poll(5);
        replica.Send(player.Entity, new CharacterInput { YawDeg = number % 10, PitchDeg = 80, Triggers = 1 });
        Expect(replica.TryPredict(player.Entity, out Sighting camera) && replica.TryGetPart(tower, "lift", out _));
        foreach (ulong id in replica.Entities())
        {
            Expect(replica.TryGet(id, out Sighting seen, camera.Frame) && replica.TryGetMatrix(seen, camera, out Matrix4x4 matrix) &&
                Math.Abs(matrix.Translation.Length() / (seen.Pose.Position - camera.Pose.Position).Length - 1) is < 1e-3 or double.NaN);
        }
        foreach (ShotSighting shot in replica.Shots())
        {
            shots += shot.Weapon == "rifle" && shot.Shooter == player.Entity && shot.End == null ? 1 : 0;
        }
        Thread.Sleep(5);
    }
    // The first rounds meet the names, and grow the lists.
    long garbage = -1;
    for (int round = 0; round < 5 && garbage != 0; round++)
    {
        shots = 0;
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int number = 0; number < Frames; number++)
        {
            Frame(number);
        }
        garbage = GC.GetAllocatedBytesForCurrentThread() - before;
    }
    Expect(garbage == 0);
    Expect(shots > 0);
    replica.Send(player.Entity, default(CharacterInput));
}

void TheSamplerGivesTheServersGround()
{
    using var sampler = new TerrainSampler(Finish(player.WorldDefinitionAsync()));
    var truth = Finish(player.TerrainGetAsync(new() { Body = "Moon" }));
    var points = new TerrainPoint[2];
    sampler.Sample("Moon", [new Vec3(0, 1, 0), new Vec3(1, 0, 0)], points);
    Expect(points[1].Height == truth.Height && points[1].Position == truth.Position && points[1].Normal == truth.Normal);
    Expect(Thrown<EpicycleException>(() => sampler.Sample("Jupiter", [new Vec3(1, 0, 0)], points)).Message.Contains("giant"));
    Thrown<ArgumentException>(() => sampler.Sample("Moon", new Vec3[3], points));
}

void AKillCamPlaysToItsEnd()
{
    ReplayOfferedNotice? offer = null;
    player.ReplayOffered += given => offer = given;
    Finish(admin.ReplayGrantAsync(new() { Account = player.Welcome!.Account, Entity = me, Seconds = 2 }));
    Until(() => offer != null);
    using var cam = new Client(new ClientOptions { Server = args[0], Token = offer!.Token, Reconnect = false });
    bool hasEnded = false;
    cam.ReplayEnded += _ => hasEnded = true;
    clients.Add(cam);
    Finish(cam.Ready);
    Finish(cam.WatchAsync(new() { Entity = offer.Entity, Encoding = EncodingChoice.Binary }));
    Until(() => hasEnded && cam.Replica.TryGet(player.Entity, out _));
}

void ThePlayerIsFollowedToAnotherNode()
{
    string? node = null;
    player.Moved += server => node = server;
    player.Disconnected += why => throw why;
    Finish(admin.EntityTeleportAsync(new() { Entity = me, Frame = "Moon", Orbit = new() { Altitude = 1e5 } }));
    Until(() => node != null);
    // A call that is made while it crosses waits for the next node.
    string frame = Finish(player.EntityGetAsync(new() { Entity = me })).Frame;
    Expect(node != args[0] && frame.EndsWith("/b:2.0", StringComparison.Ordinal));
    Until(() => player.Replica.TryGet(player.Entity, out Sighting seen) && seen.Frame == frame);
    Expect(Thrown<EpicycleException>(() => Finish(admin.EntityGetAsync(new() { Entity = me }))).Reason == "moved");
}

void ADisposedClientFailsItsCallsAndGuardsItsReplica()
{
    Task waiting = player.WorldGetAsync();
    player.Dispose();
    Expect(waiting.IsFaulted && player.WorldGetAsync().IsFaulted && !player.Poll());
    Thrown<ObjectDisposedException>(() => player.Replica.Entities());
}

// The limit is there to end a failure, not to judge speed.
void Until(Func<bool> isSo, [CallerArgumentExpression(nameof(isSo))] string what = "")
{
    for (var clock = Stopwatch.StartNew(); !isSo(); clients.ForEach(client => client.Poll(2)))
    {
        Expect(clock.Elapsed.TotalSeconds < 60, what);
    }
}

T Finish<T>(Task<T> task)
{
    Until(() => task.IsCompleted);
    return task.GetAwaiter().GetResult();
}

static void Expect(bool isSo, [CallerArgumentExpression(nameof(isSo))] string what = "")
{
    if (!isSo)
    {
        throw new InvalidOperationException($"expected {what}");
    }
}

static T Thrown<T>(Action action) where T : Exception
{
    try
    {
        action();
    }
    catch (T exception)
    {
        return exception;
    }
    throw new InvalidOperationException($"expected {typeof(T).Name}");
}
