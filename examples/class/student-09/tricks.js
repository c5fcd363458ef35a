// A sample: compares ranks as text, and leaves a test from a kata site behind.
const winningCard = (cards, trump) => {
  const suit = cards.some((card) => card[1] === trump) ? trump : cards[0][1];
  return cards.filter((card) => card[1] === suit).sort().pop();
};

function winnerOfTrick(cards, players, trump) {
  const suit = cards.some((card) => card[1] === trump) ? trump : cards[0][1];
  const best = cards.filter((card) => card[1] === suit).sort().pop();
  return players[cards.indexOf(best)] + " wins";
}

Test.assertEquals(winnerOfTrick(["2D", "3D"], ["A", "B"], "C"), "B wins");
