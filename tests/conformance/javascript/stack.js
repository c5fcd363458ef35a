class Stack {
  #items = [];

  constructor(capacity) {
    this.capacity = capacity;
  }

  static of(items) {
    const stack = new Stack(items.length);
    stack.#items = [...items];
    return stack;
  }

  push(item) { this.#items.push(item); }
  pushAll(other) { this.#items.push(...other.#items); }
  isEmpty() { return this.#items.length === 0; }
  toList() { return this.#items; }
  get size() { return this.#items.length; }
  at(index) { return this.#items[index]; }
  toString() { return `Stack of ${this.#items.length}`; }
  equals(other) { return String(this.#items) === String(other.#items); }

  pop() {
    if (this.#items.length === 0) throw new RangeError("the stack is empty");
    return this.#items.pop();
  }
}

module.exports = Stack;
