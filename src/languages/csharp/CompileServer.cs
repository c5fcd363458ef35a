using System.Runtime.Loader;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

/// <summary>
/// Does what `csc` does for each line of standard input, which holds its arguments separated by NUL. Each reply is the
/// exit status as one byte, the length of the log as four, and the log. It never loads an assembly of a student's.
/// </summary>
static class CompileServer
{
    const int StackBytes = 64 << 20;

    /// <summary>The one argument is the directory of the compiler's assemblies.</summary>
    static void Main(string[] arguments)
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
            Path.Combine(arguments[0], name.Name + ".dll") is var path && File.Exists(path) ? context.LoadFromAssemblyPath(path) : null;
        new Thread(ServeRequests, StackBytes).Start();
    }

    static void ServeRequests()
    {
        // A reference keeps the symbols that the compiler has read from it, which is most of the time of a small job.
        Dictionary<string, MetadataReference> references = [];
        using Stream replies = Console.OpenStandardOutput();
        using var requests = new StreamReader(Console.OpenStandardInput());
        while (requests.ReadLine() is { } line)
        {
            var job = CSharpCommandLineParser.Default.Parse(line.Split('\0'), Environment.CurrentDirectory, sdkDirectory: null);
            var trees = job.SourceFiles.Select(file => CSharpSyntaxTree.ParseText(SourceText.From(File.ReadAllText(file.Path), Encoding.UTF8), job.ParseOptions, file.Path));
            var jobReferences = job.MetadataReferences.Select(item =>
                references.GetValueOrDefault(item.Reference) ?? (references[item.Reference] = MetadataReference.CreateFromFile(item.Reference)));
            var compilation = CSharpCompilation.Create(job.CompilationName, trees, jobReferences, job.CompilationOptions);
            // Like `csc`, it reports no other errors beside syntax errors.
            Diagnostic[] errors = [.. compilation.GetParseDiagnostics().Where(IsError)];
            if (errors.Length == 0)
            {
                using FileStream output = File.Create(Path.Combine(job.OutputDirectory, job.OutputFileName));
                errors = [.. compilation.Emit(output, options: job.EmitOptions).Diagnostics.Where(IsError)];
            }
            byte[] log = Encoding.UTF8.GetBytes(string.Join('\n', errors.AsEnumerable()));
            replies.Write([(byte)Math.Min(errors.Length, 1), .. BitConverter.GetBytes(System.Buffers.Binary.BinaryPrimitives.ReverseEndianness(log.Length)), .. log]);
        }
    }

    static bool IsError(Diagnostic diagnostic) => diagnostic.Severity == DiagnosticSeverity.Error;
}
