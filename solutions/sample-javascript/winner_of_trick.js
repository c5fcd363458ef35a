const RANKS = "23456789TJQKA";

/** @param {string[]} cards @param {string[]} players @param {string} trump */
function winnerOfTrick(cards, players, trump) {
  const strengths = cards.map(([rank, suit]) => RANKS.indexOf(rank) + (suit === trump ? 200 : suit === cards[0][1] ? 100 : 0));
  return `${players[strengths.indexOf(Math.max(...strengths))]} wins`;
}

module.exports = { winnerOfTrick };
