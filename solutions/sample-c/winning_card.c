#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *rank, *suit;
} Card;

static const char *const RANKS[] = {"two",  "three", "four", "five",  "six",  "seven", "eight",
                                    "nine", "ten",   "jack", "queen", "king", "ace"};

static int get_rank(Card card) {
    int index = 0;
    while (strcmp(RANKS[index], card.rank) != 0) index++;
    return index;
}

Card winning_card(const Card *cards, int count, const char *trump) {
    Card best = cards[0];
    for (int index = 1; index < count; index++) {
        Card card = cards[index];
        bool is_trump = trump && strcmp(card.suit, trump) == 0;
        if (strcmp(card.suit, best.suit) == 0 ? get_rank(card) > get_rank(best) : is_trump) best = card;
    }
    return best;
}
