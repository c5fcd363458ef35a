const RANKS = "two three four five six seven eight nine ten jack queen king ace".split(" ");

/** @param {[string, string][]} cards @param {string | null} [trump] */
function winningCard(cards, trump = null) {
  const suit = cards.some((card) => card[1] === trump) ? trump : cards[0][1];
  const contenders = cards.filter((card) => card[1] === suit);
  return contenders.reduce((best, card) => (RANKS.indexOf(card[0]) > RANKS.indexOf(best[0]) ? card : best));
}

module.exports = { winningCard };
