// tickfray for C#. Put this file in a project, and libtickfray where it finds native libraries.
// docs/hosts.md shows its use, and include/tickfray.h has the rules of each call.
//
// It needs C# 7 and no unsafe code. Stepping, placing and reading allocate nothing. A Model may be
// shared by threads, and a World is for one at a time. Objects may be disposed in any order.
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Tickfray
{
public enum ErrorKind { Input = 1, Memory, System, Mismatch }

public sealed class TickfrayException : Exception
{
    public ErrorKind Kind { get; }

    internal TickfrayException(ErrorKind kind, string message) : base(message) { Kind = kind; }
}

/// <summary>A point or a velocity. The ground is X and Y, and Z is up.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Point
{
    public double X, Y, Z;

    public Point(double x, double y, double z = 0)
    {
        X = x;
        Y = y;
        Z = z;
    }

    public double Length => Math.Sqrt(X * X + Y * Y + Z * Z);

    public static Point operator +(Point a, Point b) => new Point(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
    public static Point operator -(Point a, Point b) => a + b * -1;
    public static Point operator *(Point a, double factor) =>
        new Point(a.X * factor, a.Y * factor, a.Z * factor);

    public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
}

/// <summary>One agent for the whole of a run and its forks. The default is nobody.</summary>
[StructLayout(LayoutKind.Sequential)]
public struct Agent : IEquatable<Agent>
{
    /// <summary>It is below 2^53, so a double can hold it.</summary>
    public readonly ulong Id;

    public Agent(ulong id) { Id = id; }

    public bool IsNobody => Id == 0;
    public bool Equals(Agent other) => Id == other.Id;
    public override bool Equals(object other) => other is Agent && Equals((Agent)other);
    public override int GetHashCode() => Id.GetHashCode();
    public static bool operator ==(Agent a, Agent b) => a.Equals(b);
    public static bool operator !=(Agent a, Agent b) => !a.Equals(b);
}

public enum ValueKind { Unset, Bool, Number, Text, Point, Agent }

/// <summary>What a key or an expression holds. The default is unset.</summary>
public struct Value
{
    public ValueKind Kind { get; private set; }
    public double Number { get; private set; }
    public Point Point { get; private set; }
    public string Text { get; private set; }
    public Agent Agent { get; private set; }

    public bool IsSet => Kind != ValueKind.Unset;
    public bool Bool => Number != 0;

    public static implicit operator Value(bool truth) =>
        new Value { Kind = ValueKind.Bool, Number = truth ? 1 : 0 };
    public static implicit operator Value(double number) =>
        new Value { Kind = ValueKind.Number, Number = number };
    public static implicit operator Value(Point point) =>
        new Value { Kind = ValueKind.Point, Point = point };
    public static implicit operator Value(string text) =>
        text == null ? default(Value) : new Value { Kind = ValueKind.Text, Text = text };
    public static implicit operator Value(Agent agent) =>
        agent.IsNobody ? default(Value) : new Value { Kind = ValueKind.Agent, Agent = agent };

    internal static Value From(Native.Value value) =>
        new Value { Kind = value.Kind, Number = value.Number, Point = value.Point,
            Text = Native.Read(value.Text), Agent = new Agent(value.Agent) };

    internal Native.Value ToNative(IntPtr text) =>
        new Native.Value { Kind = Kind, Number = Number, Point = Point, Text = text,
            Agent = Agent.Id };
}

public enum Status { Running, Success, Failure }

/// <summary>A field of an action. One with no fallback expression is required.</summary>
public struct Field
{
    internal readonly string Name, Fallback;
    internal readonly ValueKind Kind;

    public Field(string name, ValueKind kind, string fallback = null)
    {
        Name = name;
        Kind = kind;
        Fallback = fallback;
    }
}

/// <summary>Numbers that the world keeps for you, so that forks and replays have them.</summary>
public sealed class Numbers
{
    internal IntPtr Address;

    public int Count { get; internal set; }

    public double this[int index]
    {
        get => BitConverter.Int64BitsToDouble(Marshal.ReadInt64(Address, Offset(index)));
        set => Marshal.WriteInt64(Address, Offset(index), BitConverter.DoubleToInt64Bits(value));
    }

    int Offset(int index) =>
        index >= 0 && index < Count ? index * sizeof(double) : throw new IndexOutOfRangeException();
}

/// <summary>One call of a function of yours. It is good only until that returns.</summary>
public class Call
{
    internal IntPtr Address;

    internal IntPtr Handle =>
        Address != IntPtr.Zero ? Address :
            throw new InvalidOperationException("the call has returned");

    /// <summary>A field or a parameter, by its place in the list that you gave.</summary>
    public Value this[int index] => Value.From(Native.fray_call_argument(Handle, (UIntPtr)index));
    public Agent Agent => new Agent(Native.fray_call_agent(Handle));
    public ulong Tick => Native.fray_call_tick(Handle);
    public double TickRate => Native.fray_call_tick_rate(Handle);

    /// <summary>A key or a stat of the agent's own.</summary>
    public Value Get(string name) => Value.From(Native.fray_call_get(Handle, Native.Utf8(name)));
    public Value PositionOf(Agent agent) => Value.From(Native.fray_call_position(Handle, agent.Id));
}

/// <summary>One call of an action of yours, which can also change things.</summary>
public sealed class ActionCall : Call
{
    /// <summary>Zeroed as the action starts.</summary>
    public Numbers State { get; } = new Numbers();

    /// <summary>False if the agent has no such key or stat, or it cannot hold that.</summary>
    public bool Set(string name, Value value)
    {
        using (var pins = new Pins())
            return Native.fray_call_set(
                Handle, Native.Utf8(name), value.ToNative(pins.Text(value.Text)));
    }

    public void Damage(Agent target, double amount) =>
        Native.fray_call_damage(Handle, target.Id, amount);

    /// <summary>From 0 up to 1, out of the agent's own stream.</summary>
    public double Random() => Native.fray_call_random(Handle);
}

/// <summary>
/// Your own actions and functions, for models that are loaded later. Runs replay only if these
/// depend on nothing but their call. An exception in one fails that action or leaves that value
/// unset, and is thrown again once the library has returned.
/// </summary>
public sealed class Host : IDisposable
{
    internal readonly Handle Handle;
    readonly List<Callbacks> added = new List<Callbacks>();

    public Host()
    {
        Handle =
            Handle.Of(Native.fray_host_create(UIntPtr.Zero, Native.Error), Native.fray_host_free);
    }

    /// <summary>Adds a node type. One with no <c>tick</c> ends at once.</summary>
    public void AddAction(string name, Field[] fields, Func<ActionCall, Status> start,
                          Func<ActionCall, Status> tick = null, Action<ActionCall> abort = null,
                          int stateNumbers = 0)
    {
        var callbacks = new Callbacks {
            Start = start ?? throw new ArgumentNullException(nameof(start)),
            Tick = tick,
            Abort = abort,
            StateNumbers = stateNumbers,
        };
        using (var pins = new Pins())
        {
            var described = Array.ConvertAll(fields, field => new Native.Field {
                Name = pins.Text(field.Name),
                Kind = field.Kind,
                Fallback = pins.Text(field.Fallback),
            });
            var action = new Native.Action {
                Name = pins.Text(name),
                Fields = pins.Add(described),
                FieldCount = (UIntPtr)fields.Length,
                StateSize = (UIntPtr)checked((uint)stateNumbers * sizeof(double)),
                Start = Callbacks.StartPointer,
                Tick = tick != null ? Callbacks.TickPointer : IntPtr.Zero,
                Abort = abort != null ? Callbacks.AbortPointer : IntPtr.Zero,
                Data = callbacks.Token,
            };
            Native.Check(Native.fray_host_add_action(Handle, ref action, Native.Error));
        }
        added.Add(callbacks);
    }

    /// <summary>Adds a function for expressions. It must change nothing.</summary>
    public void AddFunction(string name, ValueKind[] parameters, ValueKind result,
                            Func<Call, Value> evaluate, bool agentless = false)
    {
        var callbacks = new Callbacks {
            Evaluate = evaluate ?? throw new ArgumentNullException(nameof(evaluate)),
        };
        using (var pins = new Pins())
        {
            var function = new Native.Function {
                Name = pins.Text(name),
                Parameters = pins.Add(Array.ConvertAll(parameters, kind => (int)kind)),
                ParameterCount = (UIntPtr)parameters.Length,
                Result = result,
                Evaluate = Callbacks.EvaluatePointer,
                Agentless = (byte)(agentless ? 1 : 0),
                Data = callbacks.Token,
            };
            Native.Check(Native.fray_host_add_function(Handle, ref function, Native.Error));
        }
        added.Add(callbacks);
    }

    public void Dispose() => Handle.Dispose();

    internal static Handle HandleOf(Host host) => host?.Handle ?? Handle.None;
}

/// <summary>A loaded scenario. <c>parameters</c> is a JSON object that overrides its
/// params.</summary>
public sealed class Model : IDisposable
{
    internal readonly Handle Handle;
    internal readonly Host Host;

    Model(IntPtr model, Host host)
    {
        Handle = Handle.Of(model, Native.fray_model_free);
        Host = host;
    }

    public static Model Load(string path, string parameters = null, Host host = null) =>
        new Model(Native.fray_model_load(Native.Utf8(path), Native.Utf8(parameters),
            Host.HandleOf(host), Native.Error), host);

    public static Model Parse(string text, string parameters = null, Host host = null) =>
        new Model(Native.fray_model_parse(Native.Utf8(text), Native.Utf8(parameters),
            Host.HandleOf(host), Native.Error), host);

    public ulong Seed => Native.fray_model_seed(Handle);
    public double TickRate => Native.fray_model_tick_rate(Handle);

    /// <summary>For agents of that type, or with none for the world as a whole.</summary>
    public Expression Compile(string source, string type = null) =>
        new Expression(Native.fray_expression_compile(Handle, Native.Utf8(source),
            Native.Utf8(type), Native.Error));

    public void Dispose() => Handle.Dispose();
}

public sealed class Expression : IDisposable
{
    internal readonly Handle Handle;

    internal Expression(IntPtr expression)
    {
        Handle = Handle.Of(expression, Native.fray_expression_free);
    }

    public void Dispose() => Handle.Dispose();
}

[Flags]
public enum WorldFlags : uint { None = 0, Diagnostics = 1, Overwrite = 2 }

/// <summary>One run of a model.</summary>
public sealed class World : IDisposable
{
    readonly Handle handle;
    readonly Host host; // keeps its callbacks alive

    World(IntPtr world, Host host)
    {
        handle = Handle.Of(world, Native.fray_world_free);
        this.host = host;
        try
        {
            Callbacks.Rethrow();
        }
        catch
        {
            handle.Dispose();
            throw;
        }
    }

    /// <summary>At tick 0, and by default with the scenario's own seed.</summary>
    public World(Model model, ulong? seed = null, string recording = null,
                 WorldFlags flags = WorldFlags.None)
        : this(Native.fray_world_create(model.Handle, seed ?? model.Seed, Native.Utf8(recording),
                                        flags, Native.Error),
               model.Host)
    {
    }

    /// <summary>Simulates a recording again, checking each tick; by default to its last.</summary>
    public static World Replay(string recording, Host host = null, ulong tick = ulong.MaxValue,
            WorldFlags flags = WorldFlags.None) =>
        new World(Native.fray_replay(Native.Utf8(recording), tick, Host.HandleOf(host), flags,
            Native.Error), host);

    public World Fork() => new World(Native.fray_world_fork(handle, Native.Error), host);

    /// <summary>One tick, with what was placed and set, and then any commands as JSON.</summary>
    public void Step(string commands = null) =>
        Check(Native.fray_world_step(handle, Native.Utf8(commands), Native.Error));

    /// <summary>Completes the recording. Without this it is closed as interrupted.</summary>
    public void Finish() => Check(Native.fray_world_finish(handle, Native.Error));

    public ulong Tick => Native.fray_world_tick(handle);
    public ulong Hash => Native.fray_world_hash(handle);

    public bool Ended
    {
        get {
            bool ended = Native.fray_world_ended(handle);
            Check(true);
            return ended;
        }
    }

    public Agent Find(string name) =>
        new Agent(Native.fray_agent_find(handle, Native.Utf8(name ?? "")));

    /// <summary>All who are here, or those of one type or team.</summary>
    public Agent[] Agents(string group = null)
    {
        byte[] name = Native.Utf8(group);
        var agents = new Agent[(int)Native.fray_agents_list(handle, name, null, UIntPtr.Zero)];
        Native.fray_agents_list(handle, name, agents, (UIntPtr)agents.Length);
        return agents;
    }

    /// <summary>Null if the agent has gone.</summary>
    public string NameOf(Agent agent)
    {
        var name = new byte[Native.NameSize];
        return Native.fray_agent_name(handle, agent.Id, name) == IntPtr.Zero ? null
                                                                             : Native.Read(name, 0);
    }

    /// <summary>A key, a stat, or position, heading, state, node, type or team.</summary>
    public Value Get(Agent agent, string name)
    {
        Value value = Value.From(Native.fray_agent_get(handle, agent.Id, Native.Utf8(name ?? "")));
        GC.KeepAlive(this); // its text was the world's
        return value;
    }

    /// <summary>Sets a key or a stat in the next step.</summary>
    public void Set(Agent agent, string name, Value value)
    {
        using (var pins = new Pins())
            Check(Native.fray_world_set(handle, agent.Id, Native.Utf8(name),
                                        value.ToNative(pins.Text(value.Text)), Native.Error));
    }

    /// <summary>Says where agents are in the next step: all, or the first <c>count</c>.</summary>
    public void Place(Agent[] agents, Point[] positions, double[] headings = null,
                      Point[] velocities = null, int? count = null)
    {
        UIntPtr used =
            Length(count ?? agents.Length, agents, positions, headings, velocities, null);
        Check(Native.fray_world_place(handle, used, agents, positions, headings, velocities,
                                      Native.Error));
    }

    /// <summary>Fills the arrays given, with NaN for those who have gone. Returns how many have
    /// not.</summary>
    public int Read(Agent[] agents, Point[] positions = null, double[] headings = null,
                    Point[] desiredVelocities = null, double[] desiredHeadings = null,
                    int? count = null)
    {
        UIntPtr used = Length(count ?? agents.Length, agents, positions, headings,
                              desiredVelocities, desiredHeadings);
        return (int)Native.fray_agents_read(handle, used, agents, positions, headings,
                                            desiredVelocities, desiredHeadings);
    }

    public Value Evaluate(Expression expression, Agent agent = default(Agent))
    {
        Native.Value found;
        bool fine = Native.fray_world_evaluate(handle, expression.Handle, agent.Id, out found,
                                               Native.Error);
        Value value = Value.From(found);
        GC.KeepAlive(expression);
        Check(fine);
        return value;
    }

    /// <summary>The corners that a walker would take, ending in the goal; none if it
    /// cannot.</summary>
    public Point[] Path(Point from, Point to, double radius)
    {
        var corners = new Point[64];
        for (;;)
        {
            UIntPtr count;
            int capacity = corners.Length;
            Check(Native.fray_world_path(handle, from, to, radius, corners, (UIntPtr)capacity,
                                         out count, Native.Error));
            Array.Resize(ref corners, (int)count);
            if (corners.Length <= capacity)
                return corners;
        }
    }

    /// <summary>What changed in the latest tick, as JSON objects: all, or those of one
    /// kind.</summary>
    public List<string> Journal(string kind = null)
    {
        var records = new List<string>();
        for (uint i = 0, count = (uint)Native.fray_journal_count(handle); i < count; i++)
        {
            if (kind != null && Native.Read(Native.fray_journal_kind(handle, (UIntPtr)i)) != kind)
                continue;
            string json = Native.Read(Native.fray_journal_json(handle, (UIntPtr)i, Native.Error));
            Check(json != null);
            records.Add(json);
        }
        return records;
    }

    public void Dispose() => handle.Dispose();

    void Check(bool fine)
    {
        GC.KeepAlive(this);
        Callbacks.Rethrow();
        Native.Check(fine);
    }

    static UIntPtr Length(int count, Array a, Array b, Array c, Array d, Array e)
    {
        if (count < 0 || a.Length < count || b?.Length < count || c?.Length < count ||
            d?.Length < count || e?.Length < count)
            throw new ArgumentException($"each array needs {count} items");
        return (UIntPtr)count;
    }
}

// ---- The rest is plumbing. ----

internal sealed class Handle : SafeHandle
{
    internal static readonly Handle None = new Handle(IntPtr.Zero, null);
    readonly Action<IntPtr> free;

    Handle(IntPtr address, Action<IntPtr> free) : base(IntPtr.Zero, true)
    {
        SetHandle(address);
        this.free = free;
    }

    internal static Handle Of(IntPtr address, Action<IntPtr> free)
    {
        if (address == IntPtr.Zero)
            Callbacks.Rethrow();
        Native.Check(address != IntPtr.Zero);
        return new Handle(address, free);
    }

    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle()
    {
        free(handle);
        return true;
    }
}

// Keeps arrays where they are, for structures that point at them.
internal sealed class Pins : IDisposable
{
    readonly List<GCHandle> pinned = new List<GCHandle>();

    internal IntPtr Add(Array array)
    {
        pinned.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
        return pinned[pinned.Count - 1].AddrOfPinnedObject();
    }

    internal IntPtr Text(string text) => text == null ? IntPtr.Zero : Add(Native.Utf8(text));

    public void Dispose() => pinned.ForEach(handle => handle.Free());
}

// Compilers that work ahead of time know this attribute by its name alone.
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute : Attribute
{
    public MonoPInvokeCallbackAttribute(Type type) {}
}

// One action or function. The library calls static methods, which is all that such compilers
// allow, and they find it by a weak handle. No exception may pass through the library.
internal sealed class Callbacks
{
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    delegate Status Stage(IntPtr call, IntPtr state);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    delegate void Ending(IntPtr call, IntPtr state);
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    delegate Native.Value Evaluation(IntPtr call);

    static readonly Stage onStart = OnStart, onTick = OnTick;
    static readonly Ending onAbort = OnAbort;
    static readonly Evaluation onEvaluate = OnEvaluate;
    internal static readonly IntPtr StartPointer = Marshal.GetFunctionPointerForDelegate(onStart);
    internal static readonly IntPtr TickPointer = Marshal.GetFunctionPointerForDelegate(onTick);
    internal static readonly IntPtr AbortPointer = Marshal.GetFunctionPointerForDelegate(onAbort);
    internal static readonly IntPtr EvaluatePointer =
        Marshal.GetFunctionPointerForDelegate(onEvaluate);

    [ThreadStatic] static ExceptionDispatchInfo thrown;
    [ThreadStatic] static Stack<ActionCall> spareActionCalls;
    [ThreadStatic] static Stack<Call> spareCalls;
    [ThreadStatic] static Pins result; // the text that a function last gave

    internal Func<ActionCall, Status> Start, Tick;
    internal Action<ActionCall> Abort;
    internal Func<Call, Value> Evaluate;
    internal int StateNumbers;
    internal readonly IntPtr Token;

    internal Callbacks() { Token = GCHandle.ToIntPtr(GCHandle.Alloc(this, GCHandleType.Weak)); }

    ~Callbacks() { GCHandle.FromIntPtr(Token).Free(); }

    internal static void Rethrow()
    {
        ExceptionDispatchInfo first = thrown;
        thrown = null;
        first?.Throw();
    }

    static Callbacks Of(IntPtr call) =>
        (Callbacks)GCHandle.FromIntPtr(Native.fray_call_data(call)).Target;

    // Reading a field can call a function, so calls nest.
    static T Borrow<T>(ref Stack<T> spare, IntPtr address)
        where T : Call, new()
    {
        spare = spare ?? new Stack<T>();
        T call = spare.Count > 0 ? spare.Pop() : new T();
        call.Address = address;
        return call;
    }

    static Status Run(IntPtr address, IntPtr state, Func<Callbacks, ActionCall, Status> stage)
    {
        ActionCall call = Borrow(ref spareActionCalls, address);
        try
        {
            Callbacks own = Of(address);
            call.State.Address = state;
            call.State.Count = own.StateNumbers;
            return stage(own, call);
        }
        catch (Exception exception)
        {
            thrown = thrown ?? ExceptionDispatchInfo.Capture(exception);
            return Status.Failure;
        }
        finally
        {
            call.Address = IntPtr.Zero;
            call.State.Count = 0;
            spareActionCalls.Push(call);
        }
    }

    [MonoPInvokeCallback(typeof(Stage))]
    static Status OnStart(IntPtr address, IntPtr state) =>
        Run(address, state, (own, call) => own.Start(call));

    [MonoPInvokeCallback(typeof(Stage))]
    static Status OnTick(IntPtr address, IntPtr state) =>
        Run(address, state, (own, call) => own.Tick(call));

    [MonoPInvokeCallback(typeof(Ending))]
    static void OnAbort(IntPtr address, IntPtr state) =>
        Run(address, state, (own, call) => { own.Abort(call);
                                                                 return Status.Failure;
                                                             });

    [MonoPInvokeCallback(typeof(Evaluation))]
    static Native.Value OnEvaluate(IntPtr address)
    {
        Call call = Borrow(ref spareCalls, address);
        try
        {
            Value value = Of(address).Evaluate(call);
            if (value.Text == null)
                return value.ToNative(IntPtr.Zero);
            result?.Dispose();
            result = new Pins();
            return value.ToNative(result.Text(value.Text));
        }
        catch (Exception exception)
        {
            thrown = thrown ?? ExceptionDispatchInfo.Capture(exception);
            return default(Native.Value);
        }
        finally
        {
            call.Address = IntPtr.Zero;
            spareCalls.Push(call);
        }
    }
}

internal static class Native
{
    const string Library = "tickfray";
    const UnmanagedType CBool = UnmanagedType.I1;
    const int KindSize = sizeof(int), MessageSize = 1024;
    internal const int NameSize = 256;

    [StructLayout(LayoutKind.Sequential)]
    internal struct Value
    {
        internal ValueKind Kind;
        internal double Number;
        internal Point Point;
        internal IntPtr Text;
        internal ulong Agent;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Field
    {
        internal IntPtr Name;
        internal ValueKind Kind;
        internal IntPtr Fallback;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Action
    {
        internal IntPtr Name, Fields;
        internal UIntPtr FieldCount, StateSize;
        internal IntPtr Start, Tick, Abort, Data;
    }

    [StructLayout(LayoutKind.Sequential)]
    internal struct Function
    {
        internal IntPtr Name, Parameters;
        internal UIntPtr ParameterCount;
        internal ValueKind Result;
        internal IntPtr Evaluate;
        internal byte Agentless;
        internal IntPtr Data;
    }

    [ThreadStatic] static byte[] error;

    // This thread's FrayError.
    internal static byte[] Error => error ?? (error = new byte[KindSize + MessageSize]);

    internal static void Check(bool fine)
    {
        if (!fine)
            throw new TickfrayException((ErrorKind)BitConverter.ToInt32(Error, 0),
                                        Read(Error, KindSize));
    }

    internal static byte[] Utf8(string text)
    {
        if (text?.IndexOf('\0') >= 0)
            throw new ArgumentException("text cannot hold a NUL character");
        return text == null ? null : Encoding.UTF8.GetBytes(text + "\0");
    }

    internal static string Read(byte[] bytes, int start) =>
        Encoding.UTF8.GetString(bytes, start, Array.IndexOf(bytes, (byte)0, start) - start);

    internal static string Read(IntPtr text)
    {
        if (text == IntPtr.Zero)
            return null;
        int length = 0;
        while (Marshal.ReadByte(text, length) != 0)
            length++;
        var bytes = new byte[length];
        Marshal.Copy(text, bytes, 0, length);
        return Encoding.UTF8.GetString(bytes);
    }

    [DllImport(Library)]
    internal static extern IntPtr fray_model_load(byte[] path, byte[] parameters, Handle host,
                                                  [Out] byte[] error);
    [DllImport(Library)]
    internal static extern IntPtr fray_model_parse(byte[] text, byte[] parameters, Handle host,
                                                   [Out] byte[] error);
    [DllImport(Library)]
    internal static extern void fray_model_free(IntPtr model);
    [DllImport(Library)]
    internal static extern ulong fray_model_seed(Handle model);
    [DllImport(Library)]
    internal static extern double fray_model_tick_rate(Handle model);
    [DllImport(Library)]
    internal static extern IntPtr fray_world_create(Handle model, ulong seed, byte[] recording,
                                                    WorldFlags flags, [Out] byte[] error);
    [DllImport(Library)]
    internal static extern IntPtr fray_world_fork(Handle world, [Out] byte[] error);
    [DllImport(Library)]
    internal static extern IntPtr fray_replay(byte[] recording, ulong tick, Handle host,
                                              WorldFlags flags, [Out] byte[] error);
    [DllImport(Library)]
    internal static extern void fray_world_free(IntPtr world);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_world_step(Handle world, byte[] commands, [Out] byte[] error);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_world_finish(Handle world, [Out] byte[] error);
    [DllImport(Library)]
    internal static extern ulong fray_world_tick(Handle world);
    [DllImport(Library)]
    internal static extern ulong fray_world_hash(Handle world);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_world_ended(Handle world);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_world_place(Handle world, UIntPtr count, Agent[] agents,
                                                 Point[] positions, double[] headings,
                                                 Point[] velocities, [Out] byte[] error);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_world_set(Handle world, ulong agent, byte[] name, Value value,
                                               [Out] byte[] error);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_world_evaluate(Handle world, Handle expression, ulong agent,
                                                    out Value value, [Out] byte[] error);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_world_path(Handle world, Point from, Point to, double radius,
                                                [Out] Point[] corners, UIntPtr capacity,
                                                out UIntPtr count, [Out] byte[] error);
    [DllImport(Library)]
    internal static extern IntPtr fray_expression_compile(Handle model, byte[] source, byte[] type,
                                                          [Out] byte[] error);
    [DllImport(Library)]
    internal static extern void fray_expression_free(IntPtr expression);
    [DllImport(Library)]
    internal static extern ulong fray_agent_find(Handle world, byte[] name);
    [DllImport(Library)]
    internal static extern IntPtr fray_agent_name(Handle world, ulong agent, [Out] byte[] name);
    [DllImport(Library)]
    internal static extern Value fray_agent_get(Handle world, ulong agent, byte[] name);
    [DllImport(Library)]
    internal static extern UIntPtr fray_agents_list(Handle world, byte[] group,
                                                    [Out] Agent[] agents, UIntPtr capacity);
    [DllImport(Library)]
    internal static extern UIntPtr fray_agents_read(Handle world, UIntPtr count, Agent[] agents,
                                                    [Out] Point[] positions,
                                                    [Out] double[] headings,
                                                    [Out] Point[] desiredVelocities,
                                                    [Out] double[] desiredHeadings);
    [DllImport(Library)]
    internal static extern UIntPtr fray_journal_count(Handle world);
    [DllImport(Library)]
    internal static extern IntPtr fray_journal_kind(Handle world, UIntPtr index);
    [DllImport(Library)]
    internal static extern IntPtr fray_journal_json(Handle world, UIntPtr index,
                                                    [Out] byte[] error);
    [DllImport(Library)]
    internal static extern IntPtr fray_host_create(UIntPtr agentStateSize, [Out] byte[] error);
    [DllImport(Library)]
    internal static extern void fray_host_free(IntPtr host);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_host_add_action(Handle host, ref Action action,
                                                     [Out] byte[] error);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_host_add_function(Handle host, ref Function function,
                                                       [Out] byte[] error);
    [DllImport(Library)]
    internal static extern Value fray_call_argument(IntPtr call, UIntPtr index);
    [DllImport(Library)]
    internal static extern IntPtr fray_call_data(IntPtr call);
    [DllImport(Library)]
    internal static extern ulong fray_call_tick(IntPtr call);
    [DllImport(Library)]
    internal static extern double fray_call_tick_rate(IntPtr call);
    [DllImport(Library)]
    internal static extern ulong fray_call_agent(IntPtr call);
    [DllImport(Library)]
    internal static extern Value fray_call_get(IntPtr call, byte[] name);
    [DllImport(Library)]
    internal static extern Value fray_call_position(IntPtr call, ulong agent);
    [DllImport(Library)] [return:MarshalAs(CBool)]
    internal static extern bool fray_call_set(IntPtr call, byte[] name, Value value);
    [DllImport(Library)]
    internal static extern void fray_call_damage(IntPtr call, ulong target, double amount);
    [DllImport(Library)]
    internal static extern double fray_call_random(IntPtr call);
}
}
