List<byte[]> allocations = [];
switch (args[0])
{
    case "echo": Console.WriteLine(Console.In.ReadToEnd()); break;
    case "arguments": Console.WriteLine(string.Join('\n', args[1..])); break;
    case "exit": return int.Parse(args[1]);
    case "read": File.ReadAllBytes(args[1]); break;
    case "busy_loop": while (true) { }
    case "print_forever": while (true) Console.WriteLine(new string('x', 9999));
    case "allocate": while (true) allocations.Add(new byte[1_000_000]);
    default: throw new ArgumentException("no such action");
}
return 0;
