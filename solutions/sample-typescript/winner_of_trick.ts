const RANKS = "23456789TJQKA";

export function winnerOfTrick(cards: string[], players: string[], trump: string): string {
  const getBonus = (suit: string): number => (suit === trump ? 200 : suit === cards[0][1] ? 100 : 0);
  const strengths = cards.map((card) => RANKS.indexOf(card[0]) + getBonus(card[1]));
  return `${players[strengths.indexOf(Math.max(...strengths))]} wins`;
}
