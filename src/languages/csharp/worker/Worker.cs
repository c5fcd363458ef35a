using System.Diagnostics;
using System.Reflection;
using System.Text;

namespace Kata;

/// <summary>Calls a C# solution for the grader. docs/protocol.md specifies the requests.</summary>
static class Worker
{
    const int StackBytes = 16 << 20, MaxFrames = 3;

    static readonly FileStream RawStderr = Channel.OpenDescriptor(2, FileAccess.Write);
    static string[] sourcePaths;
    static int maxMessageChars;
    /// <summary>Released when memory runs out, so that the reply can be allocated.</summary>
    static byte[] reservedMemory = new byte[1 << 20];

    /// <summary>The arguments are the student's assembly, the name of Members.ScalarType, and the source files.</summary>
    static void Main(string[] arguments)
    {
        (Members.Solution, Members.ScalarType, sourcePaths) = (Assembly.LoadFrom(arguments[0]), Type.GetType(arguments[1]), arguments[2..]);
        var thread = new Thread(RunSetup, StackBytes);
        thread.Start();
        thread.Join();
    }

    static void RunSetup()
    {
        // The standard streams would edit lines themselves on a terminal, and write control sequences to it.
        var encoding = new UTF8Encoding(encoderShouldEmitUTF8Identifier: false);
        Console.SetIn(new StreamReader(Channel.OpenDescriptor(0, FileAccess.Read), encoding, leaveOpen: true));
        Console.SetOut(new StreamWriter(Channel.OpenDescriptor(1, FileAccess.Write), encoding, 1 << 16, leaveOpen: true) { AutoFlush = true });
        Console.SetError(new StreamWriter(RawStderr, encoding, leaveOpen: true) { AutoFlush = true });
        Channel.SendEvent("hello");
        Items setup = Channel.ReadRequest(out _, out _, out _).GetItems(0), limits = setup.GetItems(7);
        (Reply.MaxBytes, Reply.MaxValues, Reply.MaxDepth, maxMessageChars) = ((int)limits[0], (int)limits[1], (int)limits[2], (int)limits[3]);
        if ((string)setup[0] == "program") RunProgram([.. setup.GetItems(5).ConvertAll(argument => (string)argument)]);
        else ServeRequests(setup.GetItems(2), (bool)setup[3] ? "function" : "definition");
    }

    static void RunProgram(string[] arguments)
    {
        MethodInfo main = Members.Solution.EntryPoint;
        Channel.SendEvent("ready");
        try
        {
            object result = main.Invoke(null, BindingFlags.DoNotWrapExceptions, null, main.GetParameters().Length == 0 ? [] : [arguments], null);
            if (result is int exitCode) Environment.ExitCode = exitCode;
        }
        catch (Exception error)
        {
            Channel.Replies.Write(EncodeFailure(error));
            Environment.Exit(1);
        }
    }

    static void ServeRequests(Items names, string operation)
    {
        if (!names.Exists(name => Binding.BindGlobal(operation, (string)name, 0).IsFound))
        {
            var definitions = Members.ListTypes().SelectMany(type => Members.ListDeclaredMembers(type).Where(member => member is MethodInfo).Prepend(type));
            Channel.SendEvent("symbol_not_found", definitions.Select(Members.GetName).ToArray());
            return;
        }
        var steps = new Steps(names);
        for (Channel.SendEvent("ready"); ; Channel.NotifyGrader())
        {
            Items tuples = Channel.ReadRequest(out int kind, out int start, out int end);
            for (int index = start; index < end; tuples[index++] = null)
            {
                byte[] reply;
                try
                {
                    reply = Reply.EncodeValue(kind == Channel.CallsRequest ? steps.CallFunction(tuples.GetItems(index)) : steps.RunStep(tuples.GetItems(index)));
                }
                catch (Exception error)
                {
                    reply = EncodeFailure(error);
                }
                // A solution can open the standard streams again, so the worker cannot tell whether the step printed.
                Console.Out.Flush();
                RawStderr.Write([0, 0xff, .. "kata"u8, (byte)index, (byte)(index >> 8)]);
                Channel.Replies.Write(reply);
            }
        }
    }

    static byte[] EncodeFailure(Exception error)
    {
        if (error is EventException stepEvent) return Reply.EncodeEvent(stepEvent.Items);
        if (error is not OutOfMemoryException) return EncodeException(error);
        reservedMemory = null;
        return Reply.EncodeEvent("out_of_memory");
    }

    static byte[] EncodeException(Exception error)
    {
        // Whatever a static initializer throws is a failure to load, and never the error that a case expects.
        bool isFromLoading = error is TypeInitializationException;
        Exception cause = isFromLoading ? error.GetBaseException() : error;
        List<object> classes = [], frames = [];
        for (Type type = error.GetType(); type != typeof(object); type = type.BaseType) classes.Add(Members.GetName(type));
        foreach (StackFrame frame in new StackTrace(cause, fNeedFileInfo: true).GetFrames())
        {
            string path = sourcePaths.Where(path => frame.GetFileName()?.EndsWith("/" + path, StringComparison.Ordinal) == true).MaxBy(path => path.Length);
            if (path != null && frames.Count < MaxFrames) frames.Add(new object[] { path, frame.GetFileLineNumber() });
        }
        string message = cause.Message ?? "";
        return Reply.EncodeEvent("exception", classes.ToArray(), message[..Math.Min(message.Length, maxMessageChars)], frames.ToArray(), !isFromLoading);
    }
}
