import * as fs from "fs";

interface Point {
  x: number;
  y: number;
}

enum Color {
  Red = "RED",
  DarkGreen = "dark green",
}

function reverseInPlace<T>(items: T[]): void {
  items.reverse();
}

const sumItems = (items) => items.reduce((sum, item) => sum + item, 0);

function printGreeting(count) {
  process.stdout.write("Name? ");
  const buffer = Buffer.alloc(100);
  const name = buffer.toString("utf8", 0, fs.readSync(0, buffer)).trim();
  for (let index = 0; index < count; index++) console.log(`Hello, ${name}`);
}

function copyUpper(source, destination) {
  fs.writeFileSync(destination, fs.readFileSync(source, "utf8").toUpperCase());
}

class Solution {
  reverseList(head) {
    let result = null;
    for (; head; head = head.next) result = new ListNode(head.val, result);
    return result;
  }
}

function mirrorTree(root) {
  return root && new TreeNode(root.val, mirrorTree(root.right), mirrorTree(root.left));
}

const toggleColor = (name: string): Color => (name === "red" ? Color.DarkGreen : Color.Red);

const translatePoint = ({ x, y }: Point): Point => ({ x: x + 1, y: y + 2 });
