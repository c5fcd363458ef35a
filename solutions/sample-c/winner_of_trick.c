#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *winner_of_trick(char **cards, int card_count, char **players, char trump) {
    const char *ranks = "23456789TJQKA";
    int best = 0;
    for (int seat = 1; seat < card_count; seat++) {
        bool is_higher = strchr(ranks, cards[seat][0]) > strchr(ranks, cards[best][0]);
        if (cards[seat][1] == cards[best][1] ? is_higher : cards[seat][1] == trump) best = seat;
    }
    char *text = malloc(strlen(players[best]) + sizeof " wins");
    sprintf(text, "%s wins", players[best]);
    return text;
}
