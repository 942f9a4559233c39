// A game that moves its own bodies, and checks the rest of Tickfray.cs on the way. It records to
// the file that it is given, and prints the run's hash, the replay's, and the player's hp.
using System;
using Tickfray;

static class Game
{
    const string Scenario = @"{
      ""tick_rate"": 20,
      ""map"": {""rows"": [""....#...."", ""....#...."", ""....#...."", "".........""]},
      ""types"": {
        ""player"": {""moved_by"": ""host"", ""team"": ""heroes"", ""stats"": {""max_hp"": 100}},
        ""wolf"": {""moved_by"": ""host"", ""stats"": {""speed"": 4},
          ""blackboard"": {""Name"": ""text"", ""Fed"": ""bool"", ""Prey"": ""agent""},
          ""tree"": {""type"": ""sequence"", ""children"": [
            {""type"": ""move_to"", ""to"": ""agent('player')"", ""within"": 1.5},
            {""type"": ""maul"", ""target"": ""agent('player')"", ""bites"": ""half(6)""},
            {""type"": ""idle""}]}}},
      ""agents"": [{""name"": ""player"", ""type"": ""player"", ""at"": [7.5, 0.5]},
                   {""type"": ""wolf"", ""count"": 2, ""at"": [0.5, 0.5]}]}";

    static void Require(bool holds, string what)
    {
        if (!holds)
            throw new Exception("not so: " + what);
    }

    static T Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T exception) { return exception; }
        throw new Exception("no " + typeof(T).Name);
    }

    // Takes 5 hp in each tick, until it has had its bites.
    static Status Maul(ActionCall call)
    {
        call.Damage(call[0].Agent, 5);
        if (++call.State[0] < call[1].Number)
            return Status.Running;
        return call.Set("Fed", true) && call.Set("Prey", call[0]) ? Status.Success : Status.Failure;
    }

    static Host MakeHost()
    {
        var host = new Host();
        var fields = new[] { new Field("target", ValueKind.Agent), new Field("bites", ValueKind.Number, "1") };
        host.AddAction("maul", fields, Maul, Maul, stateNumbers: 1);
        host.AddAction("trip", new Field[0], call => throw new DivideByZeroException());
        host.AddFunction("half", new[] { ValueKind.Number }, ValueKind.Number, call => call[0].Number / 2);
        host.AddFunction("side", new ValueKind[0], ValueKind.Text, call => "heroes", agentless: true);
        return host;
    }

    // The game's physics: bodies take up half of the difference in each tick, and walls stop them.
    static void Play(World world, double seconds)
    {
        Agent[] wolves = world.Agents("wolf");
        var at = new Point[wolves.Length];
        var velocities = new Point[wolves.Length];
        var desired = new Point[wolves.Length];
        var headings = new double[wolves.Length];
        world.Read(wolves, at);
        for (int tick = 0; tick < 200; tick++)
        {
            world.Place(wolves, at, headings, velocities);
            world.Step();
            Require(world.Read(wolves, desiredVelocities: desired, desiredHeadings: headings) == 2, "both are here");
            for (int i = 0; i < wolves.Length; i++)
            {
                Require((world.Get(wolves[i], "position").Point - at[i]).Length < 1e-4, "it is where it was put");
                velocities[i] = (velocities[i] + desired[i]) * 0.5;
                Point next = at[i] + velocities[i] * seconds;
                if (Math.Floor(next.X) != 4 || next.Y >= 3)
                    at[i] = next;
            }
            if (tick % 50 == 0)
                GC.Collect(); // the host is reached only through the world
        }
    }

    static void CheckTheRest(Model model, World world)
    {
        Agent wolf = world.Find("wolf_1"), player = world.Find("player");
        Require(world.NameOf(wolf) == "wolf_1" && world.Find("nobody").IsNobody, "names");
        Require(world.Agents().Length == 3 && world.Agents("heroes")[0] == player, "groups");
        Require(world.Get(wolf, "Fed").Bool && world.Get(wolf, "Prey").Agent == player, "keys");
        Require(world.Evaluate(model.Compile("distance(Prey) <= 1.5", "wolf"), wolf).Bool, "it came");
        Require(world.Evaluate(model.Compile("side()")).Text == "heroes", "a function's text");
        Point[] corners = world.Path(new Point(0.5, 0.5), new Point(7.5, 0.5), 0.3);
        Require(corners[0].Y > 3 && corners[corners.Length - 1].X == 7.5, "round the wall");
        Require(world.Path(new Point(0.5, 0.5), new Point(4.5, 0.5), 0.3).Length == 0, "no way");

        world.Set(wolf, "Name", "Vlček \"the Grey\"");
        world.Step();
        Require(world.Get(wolf, "Name").Text == "Vlček \"the Grey\"", "text is UTF-8");
        Require(world.Journal("key").Count == 1, "the journal");
        var refusal = Throws<TickfrayException>(() => world.Set(wolf, "Nane", "x"));
        Require(refusal.Kind == ErrorKind.Input && refusal.Message.Contains("'Name'"), refusal.Message);
        Throws<ArgumentException>(() => world.Place(world.Agents(), new Point[2]));
        Throws<TickfrayException>(() => Model.Parse("{"));

        World fork = world.Fork();
        Throws<DivideByZeroException>(() => fork.Step(
            @"{""command"": ""act"", ""agent"": ""player"", ""action"": {""type"": ""trip""}}"));
        fork.Step();
        Require(fork.Tick == world.Tick + 2 && !fork.Ended, "it goes on after an exception");
        fork.Dispose();
        Throws<ObjectDisposedException>(() => fork.Step());
    }

    static void Main(string[] arguments)
    {
        using (var model = Model.Parse(Scenario, host: MakeHost()))
        using (var world = new World(model, recording: arguments[0]))
        {
            Play(world, 1 / model.TickRate);
            CheckTheRest(model, world);
            world.Finish();
            using (var again = World.Replay(arguments[0], MakeHost()))
                Console.WriteLine($"{world.Hash:x16} {again.Hash:x16} {again.Get(again.Find("player"), "hp").Number}");
        }
    }
}
