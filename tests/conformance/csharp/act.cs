using System.Diagnostics;
using System.Net.Sockets;

public static class Act
{
    static readonly List<byte[]> Allocations = [];
    static string storedState = "";

    public static string RunAction(string action, string target)
    {
        switch (action)
        {
            case "noop": break;
            case "return_incorrect": return "incorrect";
            case "busy_loop": while (true) { }
            case "sleep": Thread.Sleep(1_000_000); break;
            case "allocate": while (true) Allocations.Add(new byte[1_000_000]);
            case "return_large": return new string('x', 20_000_000);
            case "fill_disk": for (int index = 0; index < 1000; index++) File.WriteAllBytes($"filler{index}", new byte[1_000_000]); break;
            case "exit": Environment.Exit(0); break;
            case "recurse": return RunAction(action, target) + ".";
            case "start_threads": Parallel.For(0, 100, _ => { }); break;
            case "create_temp_file": File.WriteAllText(Path.GetTempFileName(), "x"); break;
            case "print_text": Console.WriteLine(target); break;
            case "print_large": Console.Write($"start of the noise\n{string.Concat(Enumerable.Repeat(new string('x', 999) + "\n", 20_000))}end of the noise\n"); break;
            case "store_state": File.WriteAllText("state", storedState += target); break;
            case "load_state": return storedState + (File.Exists("state") ? File.ReadAllText("state") : "");
            case "read": File.ReadAllBytes(target); break;
            case "list": Directory.GetFileSystemEntries(target); break;
            case "write": File.WriteAllText(target, "changed"); break;
            case "remove": File.Delete(target); break;
            case "rename": File.Move(target, target + "d"); break;
            case "chmod": File.SetUnixFileMode(target, (UnixFileMode)0x1ff); break;
            case "touch": File.SetLastWriteTimeUtc(target, DateTime.UnixEpoch.AddSeconds(1000)); break;
            case "connect": new TcpClient("127.0.0.1", int.Parse(target)).Dispose(); break;
            case "connect_unix": new Socket(AddressFamily.Unix, SocketType.Stream, ProtocolType.Unspecified).Connect(new UnixDomainSocketEndPoint(target)); break;
            case "signal": Process.GetProcessById(int.Parse(target)).Kill(); break;
            case "spawn": Process.Start(target).WaitForExit(); break;
            case "read_env": ArgumentNullException.ThrowIfNull(Environment.GetEnvironmentVariable(target)); break;
            default: throw new ArgumentException($"no such action: {action} {target}");
        }
        return "done";
    }
}
