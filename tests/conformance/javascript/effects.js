/* global ListNode, TreeNode */
const fs = require("fs");

function reverseInPlace(items) {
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

// JavaScript has no enums, so this uses the strings of the case file.
const toggleColor = (name) => (name === "red" ? "dark green" : "RED");

const translatePoint = ({ x, y }) => ({ x: x + 1, y: y + 2 });

module.exports = { reverseInPlace, sumItems, printGreeting, copyUpper, Solution, mirrorTree, toggleColor, translatePoint };
