// One student's grade from a standalone script.
const { winningCard } = require(process.argv[2]);

/** @type {[string[][], string | null, string[]][]} */
const calls = require(`${process.env.CALLS}.json`);
console.log(`${calls.filter(([cards, trump, expected]) => `${winningCard(cards, trump)}` === `${expected}`).length}`);
