namespace Collections;

public class Stack(int capacity)
{
    readonly List<int> items = [];

    public int Capacity { get; set; } = capacity;
    public int Count => items.Count;
    public bool IsEmpty => items.Count == 0;
    public int this[int index] => items[index];

    public static Stack Of(int[] items)
    {
        var stack = new Stack(items.Length);
        stack.items.AddRange(items);
        return stack;
    }

    public void Push(int item) => items.Add(item);
    public void PushAll(Stack other) => items.AddRange(other.items);
    public IReadOnlyList<int> ToList() => [.. items];

    public int Pop()
    {
        if (IsEmpty) throw new InvalidOperationException("the stack is empty");
        int item = items[^1];
        items.RemoveAt(items.Count - 1);
        return item;
    }

    public override string ToString() => $"Stack of {items.Count}";
    public override bool Equals(object other) => other is Stack stack && items.SequenceEqual(stack.items);
    public override int GetHashCode() => items.Count;
}
