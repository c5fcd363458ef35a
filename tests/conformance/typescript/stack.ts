export class Stack {
  private items: number[] = [];

  constructor(public capacity: number) {}

  static of(items: number[]): Stack {
    const stack = new Stack(items.length);
    stack.items = [...items];
    return stack;
  }

  push(item: number): void { this.items.push(item); }
  pushAll(other: Stack) { this.items.push(...other.items); }
  isEmpty() { return this.items.length === 0; }
  toList() { return this.items; }
  get size() { return this.items.length; }
  at(index: number) { return this.items[index]; }
  toString() { return `Stack of ${this.items.length}`; }
  equals(other: Stack) { return String(this.items) === String(other.items); }

  pop() {
    if (this.items.length === 0) throw new RangeError("the stack is empty");
    return this.items.pop();
  }
}
