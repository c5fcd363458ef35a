package tricks

import "slices"

type Card struct{ Rank, Suit string }

var ranks = []string{"two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace"}

func WinningCard(cards []Card, trump *string) Card {
	best := cards[0]
	for _, card := range cards[1:] {
		if card.Suit != best.Suit {
			if trump != nil && card.Suit == *trump {
				best = card
			}
		} else if slices.Index(ranks, card.Rank) > slices.Index(ranks, best.Rank) {
			best = card
		}
	}
	return best
}
