// Joins tools/examples/range.json, walks aboard the shuttle and fires: dotnet run HOST:PORT TOKEN [CERTIFICATE]
using Epicycle;

string? certificate = args.ElementAtOrDefault(2);
using var client = new Client(new ClientOptions { Server = args[0], Token = args[1], Tls = certificate != null, TlsTrust = certificate });
Task game = Play();
while (!game.IsCompleted && client.Poll(timeoutMs: 15))
{
}
if (game.Exception != null || !game.IsCompleted)
{
    Console.Error.WriteLine(game.Exception?.InnerException?.Message ?? "the connection closed");
    return 1;
}
return 0;

// Each await ends inside Poll, so all of this runs on the main thread.
async Task Play()
{
    var welcome = await client.Ready;
    await client.WatchAsync(new() { Entity = welcome.Entity, Encoding = Epicycle.Protocol.EncodingChoice.Binary, Predict = true });
    Console.WriteLine($"joined as {welcome.Account}");

    var aboard = new TaskCompletionSource<string?>();
    client.Events.FrameChanged += change => _ = change.Entity == welcome.Entity && aboard.TrySetResult(change.To);
    client.Replica.Send(client.Entity, new CharacterInput { Move = new Vec3(0, 0, -1), Run = true });
    string? cabin = await aboard.Task;

    var hit = new TaskCompletionSource<string?>();
    client.Events.Hit += impact => hit.TrySetResult(impact.Weapon);
    client.Replica.Send(client.Entity, new CharacterInput { Triggers = 1 });
    string? weapon = await hit.Task;

    client.Replica.TryPredict(client.Entity, out Sighting me);
    Console.WriteLine($"aboard {cabin}, predicted in {me.Frame}, by {(client.UsesUdp ? "UDP" : "the stream")}");
    Console.WriteLine($"hit with the {weapon}");
}
