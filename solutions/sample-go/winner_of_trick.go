package tricks

import "strings"

func rank(card string) int {
	return strings.IndexByte("23456789TJQKA", card[0])
}

func WinnerOfTrick(cards, players []string, trump byte) string {
	best := 0
	for seat, card := range cards {
		isSameSuit := card[1] == cards[best][1]
		if isSameSuit && rank(card) > rank(cards[best]) || !isSameSuit && card[1] == trump {
			best = seat
		}
	}
	return players[best] + " wins"
}
