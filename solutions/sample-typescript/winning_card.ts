type Card = [rank: string, suit: string];

const RANKS = "two three four five six seven eight nine ten jack queen king ace".split(" ");

export function winningCard(cards: Card[], trump: string | null = null): Card {
  const suit = cards.some((card) => card[1] === trump) ? trump : cards[0][1];
  const contenders = cards.filter((card) => card[1] === suit);
  return contenders.reduce((best, card) => (RANKS.indexOf(card[0]) > RANKS.indexOf(best[0]) ? card : best));
}
