const { needle } = require("./needle");

class Shape extends Base {
  sides = 0;
  constructor(size) {
    this.size = size;
  }
}

Shape.prototype.area = function (unit) { return /needle/.test($needle); };
exports.make = (size = 1) => new Shape(needle);
module.exports = { build() {} };

export default function () {}
