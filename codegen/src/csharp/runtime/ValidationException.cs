namespace Mcp.Json;

using System.Text.Json;

/// <summary>Says where a value breaks its schema, and how.</summary>
public sealed class ValidationException : JsonException
{
    internal ValidationException(string reason)
        : base(reason) { }

    /// <summary>A JSON Pointer into the value that was decoded or encoded.</summary>
    public string Pointer { get; private set; } = "";

    /// <inheritdoc/>
    public override string Message => Pointer == "" ? base.Message : $"{Pointer}: {base.Message}";

    /// <summary>Whether the value was hardly meant as this member of a union.</summary>
    internal bool IsPoorMatch { get; init; }

    internal static ValidationException Expected(string what) => new($"expected {what}");

    internal static ValidationException Missing(string key) =>
        new ValidationException("required, but missing") { IsPoorMatch = true }.Under(key);

    internal ValidationException Copy() =>
        new(base.Message) { Pointer = Pointer, IsPoorMatch = IsPoorMatch };

    /// <summary>Moves the error into the value of a key or an index.</summary>
    internal ValidationException Under(object step)
    {
        Pointer = "/" + $"{step}".Replace("~", "~0").Replace("/", "~1") + Pointer;
        return this;
    }

    /// <summary>An exception filter that adds a step. It is false, which saves a rethrow.</summary>
    internal bool Passing(object step) => Under(step) is null;
}
