class Point {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}

exports.createPoint = (x) => new Point(x, 2);
exports.echoMapping = (counts) => counts;
exports.dropHead = (head) => head.next;
exports.getRightSubtree = (root) => root.right;
exports.rejectNumber = () => {
  throw new RangeError("rejected");
};
